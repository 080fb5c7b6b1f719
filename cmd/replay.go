package cmd

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"intutic-gate/internal/eval"
	"intutic-gate/internal/policy"
	"intutic-gate/internal/replay"
	"intutic-gate/internal/snapshot"
)

// What --baseline takes, besides a policy file.
const (
	baselineRecorded = "recorded"
	baselineCurrent  = "current"
)

type replayFlags struct {
	policy, snapshot, baseline, plan, since, until string
	step                                           time.Duration
	limit                                          int
	each, failOnChange                             bool
	asJSON                                         *bool
}

func newReplayCommand(a *app) *cobra.Command {
	var f replayFlags
	command := &cobra.Command{
		Use:   "replay FILE...",
		Short: "Decide recorded calls again, under another policy or with faults",
		Long: "Decide recorded calls again, and list those whose verdict differs. No call is run, and\n" +
			"nothing is stored or sent.\n\n" +
			"A FILE holds journal lines, a chaos run's recording, hook payloads or a Claude Code transcript.\n" +
			"A folder stands for its .jsonl files, and - for stdin.",
		Example: "  intutic-gate chaos replay ~/.intutic/gate/journal --since 7d --policy new.yaml\n" +
			"  intutic-gate chaos replay ~/.claude/projects\n" +
			"  intutic-gate chaos replay calls.jsonl --plan plan.json --each",
		RunE: func(_ *cobra.Command, paths []string) error { return f.run(a, paths) },
	}
	flags := command.Flags()
	flags.StringVar(&f.policy, "policy", "", "decide by this policy `file`, in place of every policy and SOP file")
	flags.StringVar(&f.snapshot, "snapshot", "", "decide by this snapshot `file`, in place of the current one")
	flags.StringVar(&f.baseline, "baseline", baselineRecorded, "compare with `what` was recorded, the current set-up, or a policy file: recorded, current or FILE")
	flags.BoolVar(&f.failOnChange, "fail-on-change", false, "exit 1 if a verdict changes")
	flags.StringVar(&f.plan, "plan", "", "inject the faults of this plan or experiment `file`")
	flags.DurationVar(&f.step, "step", time.Second, "for --plan, the `time` between calls that have none recorded")
	flags.StringVar(&f.since, "since", "", "from this `time`: 30m, 2h or 7d ago, a date, or a date and time")
	flags.StringVar(&f.until, "until", "", "before this `time`")
	flags.IntVarP(&f.limit, "limit", "n", 20, "list the first `N` calls for each rule")
	flags.BoolVar(&f.each, "each", false, "print every call; with --json, as JSON Lines in place of the report")
	f.asJSON = addJSONFlag(command)
	return command
}

func (f *replayFlags) run(a *app, paths []string) error {
	switch {
	case len(paths) == 0:
		return usageError{errors.New("name what to replay, such as ~/.intutic/gate/journal")}
	case f.limit < 0 || f.step < 0:
		return usageError{errors.New("--limit and --step must be 0 or more")}
	}
	options, err := f.options(a)
	if err != nil {
		return err
	}
	// So little stays alive that the default would collect after every few dozen calls.
	debug.SetGCPercent(300)
	out := bufio.NewWriterSize(os.Stdout, 64<<10)
	if f.each {
		options.Each = replayedPrinter(out, *f.asJSON)
	}
	report, err := replay.Run(paths, options)
	if err := cmp.Or(err, out.Flush()); err != nil {
		return err
	}
	switch {
	case !*f.asJSON:
		printReplay(report)
	case f.each:
		printUnreadable(os.Stderr, report)
	default:
		err = printJSON(report)
	}
	return cmp.Or(err, f.conclude(report))
}

// conclude fails a replay that had nothing to go on, so that CI cannot pass for that reason.
func (f *replayFlags) conclude(report *replay.Report) error {
	switch {
	case report.Calls == 0 && f.failOnChange && f.since+f.until != "":
		return errors.New("no call was found in that period; widen --since or --until")
	case report.Calls == 0 && (report.Unreadable > 0 || f.failOnChange || report.Skipped > 0 && f.since+f.until == ""):
		return errors.New("no call was found; give a journal, a chaos run's recording.jsonl, hook payloads or a Claude Code transcript, one JSON object a line in UTF-8")
	case f.failOnChange && report.Compared == 0:
		return errors.New("these calls have no recorded verdict to compare with; add --policy, --snapshot or --baseline FILE")
	case f.failOnChange && report.Changed > 0:
		return exitStatus(exitFailure)
	}
	return nil
}

func (f *replayFlags) options(a *app) (replay.Options, error) {
	o := replay.Options{Step: f.step, Listed: f.limit, Stdin: os.Stdin, IgnoreRecorded: f.baseline != baselineRecorded}
	var err error
	if o.Since, o.Until, err = parsePeriod(f.since, f.until, a.started); err != nil {
		return o, err
	}
	if o.Dir, err = workingDir(); err != nil {
		return o, fmt.Errorf("the working folder is gone (%w); change to one that exists", err)
	}
	s, err := a.setUp()
	if err != nil {
		return o, err
	}
	o.Deadline = s.deadline
	// The question is what the rules here would refuse, also for someone who does not enforce them yet.
	current := s.config
	current.Remote, current.Chaos, current.Observe = eval.Remote{}, eval.ChaosConfig{}, false
	if o.Gate, err = gateWith(current, o.Dir, f.policy, f.snapshot); err != nil {
		return o, err
	}
	switch {
	case o.IgnoreRecorded && f.baseline != baselineCurrent:
		if o.Baseline, err = gateWith(current, o.Dir, f.baseline, ""); err != nil {
			return o, fmt.Errorf("--baseline takes recorded, current or a policy file: %w", err)
		}
	case o.IgnoreRecorded || f.policy != "" || f.snapshot != "":
		o.Baseline = eval.New(current)
	}
	if f.plan != "" {
		o.Plan, err = loadReplayPlan(f.plan)
	}
	return o, err
}

// gateWith returns a gate with other files. A bad one is an error here, where
// the gate would refuse every call or fall back on a copy.
func gateWith(config eval.Config, dir, policyFile, snapshotFile string) (*eval.Gate, error) {
	config.PolicyFile = absolute(config.Home, policyFile)
	config.SnapshotPath = cmp.Or(absolute(config.Home, snapshotFile), config.SnapshotPath)
	gate := eval.New(config)
	if policyFile != "" {
		_, problems := policy.Validate(gate.PolicySources(dir))
		var errs []error
		for _, problem := range problems {
			if !problem.Warning {
				errs = append(errs, errors.New(problem.String()))
			}
		}
		if errs != nil {
			return nil, errors.Join(errs...)
		}
	}
	if snapshotFile == "" {
		return gate, nil
	}
	switch s := snapshot.Load(snapshot.Source{Path: config.SnapshotPath, Workspace: config.WorkspaceID}); s.State() {
	case snapshot.Absent:
		return nil, fmt.Errorf("the snapshot %s does not exist", snapshotFile)
	case snapshot.Invalid:
		return nil, errors.New(s.Problem())
	}
	return gate, nil
}
