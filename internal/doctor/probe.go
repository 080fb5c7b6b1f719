package doctor

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/install"
)

// The probes are only sent as text. Neither is run.
const (
	refusedProbe  = "git reset --hard"
	refusingRule  = "destructive.git.reset_hard"
	harmlessProbe = "git status"
)

// probe starts an entry's command as its harness would. The error goes on from "the entry".
// It has a home of its own, so that no policy sways it and no journal or control plane records it.
func (s Setup) probe(ctx context.Context, h install.Harness, e install.Entry) error {
	if _, err := exec.LookPath(filepath.FromSlash(e.Binary)); err != nil {
		return fmt.Errorf("runs %s, which is missing or not executable", e.Binary)
	}
	home, err := os.MkdirTemp("", "intutic-doctor-")
	project := filepath.Join(home, "project")
	if err == nil {
		defer os.RemoveAll(home)
		err = os.MkdirAll(filepath.Join(project, ".git"), 0o700)
	}
	if err != nil {
		return fmt.Errorf("cannot be tried without a temp folder (%w)", err)
	}
	env := slices.DeleteFunc(s.Config.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "INTUTIC_") || strings.HasPrefix(variable, "GATE_") || strings.HasPrefix(variable, "CLAUDE_PROJECT_DIR=")
	})
	env = append(env, "HOME="+home, "USERPROFILE="+home)
	send := func(command string) answer { return run(ctx, e.Command, env, project, h.Probe(command, project)) }

	refusalStatus := 2
	if h.RefusesInJSON {
		refusalStatus = 0
	}
	if a := send(refusedProbe); a.status != refusalStatus || !strings.Contains(a.stdout, refusingRule) {
		return errors.New("does not give the gate's refusal of a probe call: " + a.String())
	}
	if a := send(harmlessProbe); a.status != 0 || strings.Contains(a.stdout, `"cancel":true`) {
		return errors.New("refuses a harmless probe call: " + a.String())
	}
	return nil
}

// An answer is how a program ended.
type answer struct {
	status         int
	stdout, stderr string
	err            error
}

func (a answer) String() string {
	const longest = 200
	ending := "exit status 0"
	if a.err != nil {
		ending = a.err.Error()
	}
	if said := strings.TrimSpace(cmp.Or(a.stderr, a.stdout)); said != "" {
		return ending + ", " + call.Shorten(said, longest)
	}
	return ending
}

func run(ctx context.Context, args, env []string, dir, input string) answer {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env, cmd.Dir, cmd.WaitDelay = env, dir, time.Second
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	err := cmd.Run()
	return answer{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String(), err}
}
