package server

import (
	"context"
	_ "embed" // for StarterPolicy
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/eval"
	"intutic-gate/internal/place"
	"intutic-gate/internal/server/ledger"
	"intutic-gate/internal/team"
)

// StarterPolicy is the policy file of a new server.
//
//go:embed starter.yaml
var StarterPolicy string

// A policyState is the policy at one moment.
type policyState struct {
	// file is the last good file, and inForce is that with the MCP servers reviewed on the page.
	file, inForce *team.Policy
	reviewed      []*ledger.MCPServer
	// problem is what is wrong with the file as it stands now.
	problem error
}

// bypass is how long an approval lets a retry through; 0 if it does not.
func (p *policyState) bypass() time.Duration {
	if !p.file.BypassEnabled {
		return 0
	}
	return p.file.ApprovalTTL
}

// waitingServer returns the MCP server of a tool that is refused until somebody approves that server.
func (p *policyState) waitingServer(tool string) string {
	refusals := p.inForce.MCP.Check(tool)
	if len(refusals) == 0 || refusals[0].Code != call.CodeServerNotApproved && refusals[0].Code != call.CodeServerHeld {
		return ""
	}
	server, _, _ := strings.Cut(strings.TrimPrefix(tool, "mcp__"), "__")
	return server
}

// A livePolicy follows the policy file and the ledger. Reading it takes no lock.
type livePolicy struct {
	path  string
	state atomic.Pointer[policyState]

	// reloading guards text and seen, which are of the file as last read.
	reloading sync.Mutex
	text      string
	seen      place.Stamp
	// reviewing keeps an older reading of the ledger from replacing a newer.
	reviewing sync.Mutex
}

func (l *livePolicy) update(change func(*policyState)) {
	for {
		old, next := l.state.Load(), policyState{}
		if old != nil {
			next = *old
		}
		change(&next)
		inForce := *next.file
		for _, server := range next.reviewed {
			list := &inForce.MCP.BlockedServers
			if server.Status == controlplane.Approved {
				list = &inForce.MCP.ApprovedServers
			}
			*list = append(slices.Clip(*list), server.Name)
		}
		if next.inForce = &inForce; l.state.CompareAndSwap(old, &next) {
			return
		}
	}
}

func (l *livePolicy) readReviews(ctx context.Context, from *ledger.Ledger) error {
	l.reviewing.Lock()
	defer l.reviewing.Unlock()
	reviewed, err := from.MCPServers(ctx, true)
	if err == nil {
		l.update(func(p *policyState) { p.reviewed = reviewed })
	}
	return err
}

// reload puts an edit in force. With an error, the last good policy stays.
func (l *livePolicy) reload() (changed bool, err error) {
	l.reloading.Lock()
	defer l.reloading.Unlock()
	current := l.state.Load()
	info, _ := os.Stat(l.path) // reading it gives the error
	if l.seen.Fits(info) {
		return false, current.problem
	}
	l.seen = place.StampOf(info)
	text, err := l.readSettled()
	if err != nil {
		l.seen = place.Stamp{}
	}
	if err == nil && current != nil && text == l.text {
		return false, current.problem
	}
	var read *team.Policy
	if l.text = text; err == nil {
		read, err = team.Parse(l.path, text, eval.BuiltInIDs())
	}
	switch {
	case err == nil:
		l.update(func(p *policyState) { p.file, p.problem = read, nil })
	case current != nil:
		l.update(func(p *policyState) { p.problem = err })
	}
	return err == nil, err
}

// readSettled waits for an editor to finish, since the first half of a policy is often a valid one.
func (l *livePolicy) readSettled() (string, error) {
	const largest, pause = 4 << 20, 100 * time.Millisecond
	for last, tries := l.text, 0; tries < 10; tries++ {
		text, err := place.LocalDisk().ReadFile(l.path, largest)
		switch {
		case place.IsMissing(err):
			return "", fmt.Errorf("%s does not exist; create it, or correct --policy", l.path)
		case err != nil:
			return "", err
		case text != last && l.state.Load() != nil:
			last = text
			time.Sleep(pause)
		case saysNothing(text):
			return "", fmt.Errorf("%s is empty, or has only comments; a policy with no rules is the one line `version: 1`", l.path)
		default:
			return text, nil
		}
	}
	return "", errors.New(l.path + " keeps changing, and is read once that stops")
}

// saysNothing reports whether YAML is blank but for comments, as the start of a file that was cut off is.
func saysNothing(text string) bool {
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		if strings.Trim(line, "\uFEFF \t\r\n-.") != "" {
			return false
		}
	}
	return true
}

func (s *Server) reloadPolicy(context.Context) error {
	changed, err := s.policy.reload()
	if changed {
		s.Log.Info("the edited policy is in force", "file", s.PolicyFile)
	}
	if err != nil {
		return fmt.Errorf("the last good policy stays in force: %w", err)
	}
	return nil
}

// latestPolicy looks at the file first, so that a sync straight after an edit gets that edit.
func (s *Server) latestPolicy(ctx context.Context) *policyState {
	_ = s.reloadPolicy(ctx) // the watcher logs it, and the pages show it
	return s.policy.state.Load()
}
