package workflow

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/place"
)

func (s *Subject) checkPrerequisite(ctx context.Context, rule Rule, log Log) *call.Finding {
	gated := s.gated(rule.Then)
	if len(gated) == 0 {
		return nil
	}
	runs, asked := log.read(ctx), map[string]bool{}
	// The last in each repository has the most edits before it.
	for _, run := range slices.Backward(gated) {
		root := s.rootOf(run)
		if asked[root] {
			continue
		}
		asked[root] = true
		if problem := s.unmet(ctx, rule, run, s.runFor(root, runs)); problem != "" {
			return &call.Finding{
				Code: CodePrerequisite, Scope: call.Scope{Tools: []string{rule.Then}, Step: testsAction},
				Reason: fmt.Sprintf("%s needs a passing test run first, and %s", rule.Then, problem),
			}
		}
	}
	return nil
}

// gated returns the runs that take an action. A nil among them is the call as a whole.
func (s *Subject) gated(then string) []*effects.Run {
	if slices.ContainsFunc(s.Call.Names(), func(name string) bool { return strings.EqualFold(name, then) }) {
		return []*effects.Run{nil}
	}
	action, _ := effects.ParseAction(then)
	if !strings.Contains(then, ":") || s.Analysis.Actions&action == 0 {
		return nil
	}
	runs := slices.DeleteFunc(slices.Clone(s.Analysis.Runs), func(run *effects.Run) bool { return run.Actions&action == 0 })
	if len(runs) == 0 {
		return []*effects.Run{nil}
	}
	return runs
}

// runFor returns the test run that speaks for a repository: its own, or else the
// project's latest. One checkout of the project does not speak for another.
func (s *Subject) runFor(root string, runs []testRecord) *testRecord {
	if i := slices.IndexFunc(runs, func(run testRecord) bool { return run.Root == root }); i >= 0 {
		return &runs[i]
	}
	project := s.Places.Disk.Real(s.Places.Project)
	if kind, _ := s.Places.Of(root); kind == place.Project && root != project {
		return nil
	}
	for i, run := range slices.Backward(runs) {
		if project == "" || place.Within(run.Root, project) {
			return &runs[i]
		}
	}
	return nil
}

const runAgain = "run the tests again in a call of their own, then retry"

// unmet says why a test run does not meet the rule and what to do, or returns "".
func (s *Subject) unmet(ctx context.Context, rule Rule, gated *effects.Run, run *testRecord) string {
	switch {
	case run == nil && s.Analysis.Actions&effects.RunTests != 0:
		return "tests in this same call do not count; run them in a call of their own, then retry without them"
	case run == nil:
		return "this session has had none here; run the project's tests (npm test, pytest, make test or the like) in a call of their own, then retry"
	case run.Result != Passed:
		return run.Result.advice()
	case s.Now.Sub(run.At) >= passLifetime || run.At.After(s.Now):
		return "the last one is out of date; " + runAgain
	case rule.Adjacent && run.Later:
		return "other calls have run since the last one; run the tests again, and make this call straight after them"
	}
	ahead := testRecord{Root: run.Root}
	ahead.note(s.edits().before(gated))
	if change := s.changeIn(ctx, ahead); change != "" {
		return fmt.Sprintf("this call first changes files (%s); make that change in one call, run the tests in another, then retry without it", change)
	}
	change := s.changeIn(ctx, *run)
	if change == "" {
		change = s.changeOnDisk(ctx, run)
	}
	if change != "" {
		return fmt.Sprintf("files have changed since the last one (%s); %s", change, runAgain)
	}
	return ""
}

// changeIn names a change that calls have made since a run, or returns "".
func (s *Subject) changeIn(ctx context.Context, run testRecord) string {
	if run.ChangedBy != "" || len(run.Changed) == 0 {
		return run.ChangedBy
	}
	if root := s.Places.Disk.OnHost(run.Root); root != "" {
		return tree{root}.firstSource(ctx, run.Changed)
	}
	return run.Changed[0]
}

// changeOnDisk finds what no call has shown: the work of a generator, or of a person.
func (s *Subject) changeOnDisk(ctx context.Context, run *testRecord) string {
	const patience = 3 * time.Second
	root := s.Places.Disk.OnHost(run.Root)
	if root == "" || !s.Places.CanBeProject(run.Root) {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return call.Shorten(tree{root}.changedSince(ctx, run.At, s.Now), longestPath)
}

func (r Result) advice() string {
	switch r {
	case Failed:
		return "the last one failed; fix what it reports, " + runAgain
	case NoTests:
		return "the last one found no test to run; run the project's real tests, then retry"
	case Running:
		return "the end of the last one was never reported; " + runAgain + " (if this repeats, the user should run `intutic-gate doctor`)"
	case Masked:
		return "the command line of the last one hid its result; run the test command in the foreground, with no ||, ; or pipe after it (or under set -o pipefail), then retry"
	case Unreported, Passed:
	}
	return "the last one was reported with no exit status and no summary; run it in the foreground as `TEST_COMMAND && echo 'exit code 0'`, then retry"
}
