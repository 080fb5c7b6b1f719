package eval

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/call"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/holds"
	"intutic-gate/internal/journal"
	"intutic-gate/internal/place"
	"intutic-gate/internal/policy"
	"intutic-gate/internal/shell"
)

// attempt describes the call, as stopped by one finding.
func (g *Gate) attempt(ctx context.Context, d *Decision, f *call.Finding) holds.Attempt {
	c := d.Call
	if c.holds.binding == "" {
		if c.Analysis != nil {
			g.readDependencies(ctx, d)
		}
		c.holds.binding = holds.Bind(c.Call, c.holds.clusters, c.Places.Disk.Digest())
	}
	return holds.Attempt{
		Binding: c.holds.binding, RuleID: f.RuleID, TTL: c.Policy.ApprovalTTL(), Delivery: deliveryOf(c),
		Awaited: c.AwaitedHolds, PausedCall: pausedID(c),
	}
}

func pausedID(c *Call) string {
	if !c.Paused {
		return ""
	}
	return clean(c.UseID)
}

func deliveryOf(c *Call) holds.Delivery {
	return holds.Delivery{SessionID: clean(c.SessionID), UseID: clean(c.UseID)}
}

func clean(text string) string {
	const longest = 4096
	return journal.Clean(text, longest)
}

// holdRequest is the call as its reviewer sees it.
func (g *Gate) holdRequest(d *Decision) holds.Request {
	c := d.Call
	request := holds.Request{
		Reason: clean(d.Deciding.Reason), Tool: clean(c.Tool), Input: d.Arguments().JSON, Dir: clean(c.Dir),
		Harness: clean(c.Harness), SessionID: clean(c.SessionID), PausedCall: pausedID(c), HoldKey: holds.KeyOf(c.Call),
	}
	request.ToolNameNormalized = clean(request.ToolNameNormalized)
	for _, name := range c.holds.clusters {
		request.Clusters = append(request.Clusters, clean(name))
	}
	if g.config.Holds.User != nil {
		request.User = g.config.Holds.User()
	}
	return request
}

// readDependencies notes the clusters that the call would use, and reads what
// it would deploy. The image check may be off, or still to come: either way an
// approval must not outlive an edit.
func (g *Gate) readDependencies(ctx context.Context, d *Decision) {
	c := d.Call
	reader := manifestReader{disk: c.deployDisk(), seen: map[string]bool{}}
	for _, run := range c.Analysis.Runs {
		if run.Program == nil || run.Idle {
			continue
		}
		if run.IsKubernetes() {
			if name := run.KubeContext(); name != "" && !slices.Contains(c.holds.clusters, name) {
				c.holds.clusters = append(c.holds.clusters, name)
			}
		}
		if run.Remote == nil && (run.IsKubernetes() || run.Actions&effects.Deploy != 0 && run.Name() != "git" && !run.Wraps) {
			c.Analysis.Script.Load(run.Stdin)
			reader.readArguments(run)
		}
	}
	images := imagesTier{g}
	if c.Analysis.Actions&effects.Deploy != 0 && !slices.ContainsFunc(d.Tiers, func(t TierResult) bool { return t.Name == images.Name() }) {
		_, _ = images.Check(ctx, c) // only its reading matters here
	}
}

// A manifestReader reads files into a disk's digest. Past its bounds, a file
// counts by its size and time of change.
type manifestReader struct {
	disk  place.Disk
	seen  map[string]bool
	bytes int64
}

const (
	mostManifestBytes   = 32 << 20
	mostManifestEntries = 20_000
)

func (m *manifestReader) readArguments(run *effects.Run) {
	args := run.Program.Args
	for i := 1; i < len(args); i++ {
		flag, word := args[i-1], args[i]
		if strings.HasPrefix(word, "-") {
			var joined bool
			if flag, word, joined = strings.Cut(word, "="); !joined && len(flag) > 2 && flag[1] != '-' {
				word = flag[2:] // -fdeploy.yaml
			}
		}
		if flag == "--kubeconfig" { // its tokens are renewed while a hold waits
			continue
		}
		for name := range strings.SplitSeq(word, ",") {
			_, value, _ := strings.Cut(name, "=") // --from-file=key=path
			m.readNamed(run, name)
			m.readNamed(run, value)
		}
	}
}

func (m *manifestReader) readNamed(run *effects.Run, name string) {
	file := run.Path(name)
	switch {
	case name == "" || shell.HasUnknown(file):
	case place.HasGlob(name):
		for _, match := range m.disk.Glob(file) {
			m.read(match, true)
		}
	default:
		m.read(file, true)
	}
}

// read takes, from a folder, only what a deploy could read.
func (m *manifestReader) read(file string, named bool) {
	if m.seen[file] && !named || len(m.seen) >= mostManifestEntries {
		return
	}
	m.seen[file] = true
	switch info := m.disk.Stat(file); {
	case info == nil:
	case info.IsDir():
		if !named && (strings.HasPrefix(info.Name(), ".") || place.IsRebuilt("/"+info.Name()) || m.disk.IsLink(file)) {
			return
		}
		for _, name := range m.disk.Names(file) {
			m.read(path.Join(file, name), false)
		}
	case !info.Mode().IsRegular(), !named && !argv.OneOf(".yaml|.yml|.json|.tpl|.tgz", path.Ext(file)):
	case m.bytes+info.Size() > mostManifestBytes:
		m.disk.Note(file, fmt.Sprint(info.Size(), info.ModTime().UnixNano()))
	default:
		m.bytes += info.Size()
		_, _ = m.disk.ReadFile(file, mostManifestBytes) // the deploy cannot read it either
	}
}

// passableRules returns the ids of a tier's blocks, or nil unless a person on
// this machine may overrule every one of them.
func (c *Call) passableRules(tier TierResult) (ruleIDs []string) {
	ofWorkflow := tier.Name == workflowTier{}.Name()
	if tier.Err != nil || tier.Name != (rulesTier{}).Name() && tier.Name != (imagesTier{}).Name() && !ofWorkflow {
		return nil
	}
	for _, f := range tier.Findings {
		switch {
		case f.Level != call.Block:
		case f.Code == call.CodeSnapshot, f.Code == call.CodeSnapshotUnverified, f.RuleID == "self", strings.HasPrefix(f.RuleID, "self."):
			return nil
		case ofWorkflow && c.workflow.binds(f), !ofWorkflow && f.Code != policy.CodeRule && c.Policy.Pins(f.RuleID):
			return nil
		case !slices.Contains(ruleIDs, f.RuleID):
			ruleIDs = append(ruleIDs, f.RuleID)
		}
	}
	return ruleIDs
}
