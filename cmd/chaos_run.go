package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"intutic-gate/internal/chaos"
	"intutic-gate/internal/experiment"
	"intutic-gate/internal/install"
)

// exitInvalidRun is the status of an experiment that says nothing about faults.
const exitInvalidRun = 2

type chaosRunOptions struct {
	experiment.Overrides
	wrap, out, junit                 string
	onHost, keep, allowDirty, asJSON bool
	minScore                         float64
}

func newChaosRunCommand(a *app) *cobra.Command {
	var o chaosRunOptions
	command := &cobra.Command{
		Use:   "run EXPERIMENT (--wrap COMMAND | --on-host)",
		Short: "Run an agent with and without faults, and score it",
		Long: "Run an experiment, given as a file or a built-in one's name. Each repetition works in\n" +
			"a throwaway clone of this repository.\n\n" +
			"A scored run exits 0. One that is aborted or scores below --min-score exits 1, and one\n" +
			"in which a baseline failed or no fault fired exits 2.",
		Example: "  intutic-gate chaos run experiment.yaml --on-host\n" +
			`  intutic-gate chaos run flaky-tool --agent 'claude -p "Fix the tests"' --verify 'make test' --wrap ./sandbox.sh`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeExperiments,
		RunE: func(command *cobra.Command, args []string) error {
			if err := o.check(command.Flags().Changed("repeat")); err != nil {
				return err
			}
			return a.chaosRun(args[0], o)
		},
	}
	flags := command.Flags()
	flags.StringVar(&o.wrap, "wrap", "", "the sandbox `command` to run the agent and verify behind; $"+chaos.DirVariable+" is the folder they need")
	flags.BoolVar(&o.onHost, "on-host", false, "run them with no sandbox")
	flags.StringVar(&o.Agent, "agent", "", "the `command` that runs the agent, in place of the experiment's")
	flags.StringVar(&o.Verify, "verify", "", "the `command` that exits 0 once the task is done, in place of the experiment's")
	flags.IntVar(&o.Repeat, "repeat", 0, "the `number` of baselines, and of faulted repetitions, in place of the experiment's")
	flags.Float64Var(&o.minScore, "min-score", 0, "exit 1 below this `score`, from 0 to 100")
	flags.StringVar(&o.out, "out", "", "the report's `file` (default: in the temp folder)")
	flags.StringVar(&o.junit, "junit", "", "also write JUnit XML to this `file`")
	flags.BoolVar(&o.keep, "keep", false, "keep the clones")
	flags.BoolVar(&o.allowDirty, "allow-dirty", false, "run on HEAD even with uncommitted changes, which the clones lack")
	// The Intutic SDK's runner has this flag.
	flags.String("sandbox-image", "", "")
	_ = flags.MarkDeprecated("sandbox-image", "and has no effect here: --wrap names the sandbox")
	flags.BoolVar(&o.asJSON, "json", false, "print the report as JSON")
	return command
}

func (o chaosRunOptions) check(repeatGiven bool) error {
	switch wrapped := strings.TrimSpace(o.wrap) != ""; {
	case o.wrap != "" && o.onHost:
		return usageError{errors.New("give --wrap or --on-host, not both")}
	case !(o.minScore >= 0 && o.minScore <= 100):
		return usageError{errors.New("--min-score must be from 0 to 100")}
	case repeatGiven && (o.Repeat < 1 || o.Repeat > experiment.MaxRepeat):
		return usageError{fmt.Errorf("--repeat must be from 1 to %d", experiment.MaxRepeat)}
	case o.out != "" && filepath.Clean(o.out) == filepath.Clean(o.junit):
		return usageError{errors.New("--out and --junit name the same file")}
	case !wrapped && !o.onHost:
		return errors.New("faults provoke an agent, so choose where it runs: --wrap COMMAND for a sandbox, or --on-host for none")
	}
	return nil
}

func (a *app) chaosRun(source string, o chaosRunOptions) error {
	e, err := experiment.Load(source, o.Overrides)
	if err != nil {
		return err
	}
	if e.Agent == "" || e.Verify == "" {
		return usageError{fmt.Errorf("%s is built in, so it needs your task: give --agent COMMAND and --verify COMMAND", e.Name)}
	}
	runner, err := a.chaosRunner(e, source, o)
	if err != nil {
		return err
	}
	printChaosWarnings(e.Warnings())
	ctx, stop := signal.NotifyContext(context.Background(), endingSignals()...)
	defer stop()
	report, err := runner.Run(ctx)
	if report == nil {
		return err
	}
	printChaosWarnings(report.Warnings[len(e.Warnings()):])
	if o.asJSON {
		err = errors.Join(err, printJSON(report))
	} else {
		printChaosSummary(report, o.minScore)
	}
	switch {
	case err != nil:
		return err
	case report.Verdict.Kind == experiment.Invalid:
		return exitStatus(exitInvalidRun)
	case report.Verdict.Shortfall(o.minScore) != "":
		return exitStatus(exitFailure)
	}
	return nil
}

// endingSignals would end this process, and so must end the agent first.
func endingSignals() []os.Signal {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT, syscall.SIGPIPE}
	if signal.Ignored(syscall.SIGHUP) { // as under nohup
		return signals
	}
	return append(signals, syscall.SIGHUP)
}

func (a *app) chaosRunner(e *experiment.Experiment, source string, o chaosRunOptions) (*experiment.Runner, error) {
	s, err := a.setUp()
	if err != nil {
		return nil, err // the agent's hooks would refuse every call
	}
	config := &s.config
	if config.Observe {
		return nil, errors.New("enforce is false, so the gate would inject no fault; set it to true")
	}
	dir, err := workingDir()
	progress := &chaosProgress{experiment: e}
	return &experiment.Runner{
		Experiment: e, Dir: cmp.Or(config.RepoRoot, dir), Wrap: o.wrap, AllowDirty: o.allowDirty, Keep: o.keep, MinScore: o.minScore,
		Source: absolute(config.Home, source), ReportPath: absolute(config.Home, o.out), JUnitPath: absolute(config.Home, o.junit),
		Policy: s.gate().PolicySources(dir), HookFiles: s.hookFiles, SnapshotPath: config.SnapshotPath,
		Executable: config.Executable, TempDir: absolute(config.Home, os.TempDir()), Environ: os.Environ(),
		Started: progress.start, Finished: progress.finish,
	}, err
}

// hookFiles lists the files that install writes in a project, and those in which
// people and the Intutic SDK keep hooks that git ignores.
func (s *setup) hookFiles(project string) (files []string) {
	m := s.machine()
	m.Project = project
	for _, h := range install.All() {
		files = append(files, h.ProjectFiles(m)...)
	}
	for _, name := range []string{".claude/settings.local.json", ".claude/hooks", ".github/copilot/settings.local.json", ".intutic/hooks"} {
		files = append(files, project+"/"+name)
	}
	return files
}
