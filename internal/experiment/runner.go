package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"intutic-gate/internal/atomicfile"
	"intutic-gate/internal/call"
	"intutic-gate/internal/chaos"
	"intutic-gate/internal/place"
	"intutic-gate/internal/policy"
	"intutic-gate/internal/secrets"
)

// A Runner runs an experiment on a project. While a command of the experiment
// runs, the Runner reaps every child of this process. Paths are absolute.
type Runner struct {
	Experiment *Experiment
	// Dir is a folder in the project's git repository.
	Dir string
	// Wrap is the sandbox command that agent and verify run behind; "" for none.
	Wrap string
	// AllowDirty runs on HEAD even though the project has changes that a clone leaves out.
	AllowDirty bool
	// Keep leaves each clone in place.
	Keep bool
	// Source is the experiment's file, if it has one. ReportPath and JUnitPath may be "".
	Source, ReportPath, JUnitPath string
	MinScore                      float64

	// Policy says where the project's policy comes from.
	Policy policy.Sources
	// HookFiles lists the files and folders through which a project's agents reach a gate.
	HookFiles    func(project string) []string
	SnapshotPath string
	// Executable is the gate, which the agent finds first on its PATH.
	Executable string
	TempDir    string
	Environ    []string

	// Started and Finished are told of each repetition.
	Started, Finished func(*Repetition)
}

// A run is a Runner with what it has learned of the project.
type run struct {
	*Runner
	origin *origin
	gates  *gateFiles
	// saved is the folder beside the report.
	saved string
}

// Run runs the experiment and saves its report. Ending ctx stops the agent and
// aborts the run. With an error and no report, no agent has run.
func (runner *Runner) Run(ctx context.Context) (*Report, error) {
	e := runner.Experiment
	report := &Report{
		Version: reportVersion, Experiment: e.Name, StartedAt: timestamp(),
		Sandbox: cmp.Or(secrets.Redact(runner.Wrap), "host"), Warnings: e.Warnings(),
	}
	r := &run{Runner: runner}
	if err := r.prepare(ctx, report); err != nil {
		return nil, err
	}
	for index := range 2 * e.Repeat {
		rep := r.newRepetition(index)
		r.Started(rep)
		if err := r.repeat(ctx, rep); errors.Is(err, errSandbox) && index == 0 && ctx.Err() == nil {
			return nil, err
		} else if ctx.Err() != nil {
			rep.Aborted = cmp.Or(rep.Aborted, interrupted(ctx))
		} else if err != nil {
			rep.Error = err.Error()
		}
		r.Finished(rep)
		if report.Repetitions = append(report.Repetitions, rep); rep.endsRun() {
			break
		}
	}
	report.FinishedAt = timestamp()
	report.conclude(e)
	return report, r.save(report)
}

func timestamp() string { return time.Now().UTC().Format(chaos.TimeLayout) }

func interrupted(ctx context.Context) string {
	return fmt.Sprintf("interrupted: %v", context.Cause(ctx))
}

// prepare finds what would spoil the run before any agent's time is spent on it.
func (r *run) prepare(ctx context.Context, report *Report) (err error) {
	if err := canRunAgents(); err != nil {
		return err
	}
	if r.origin, err = findOrigin(ctx, r.Dir, r.Environ); err != nil {
		return err
	}
	disk := place.LocalDisk()
	if place.Within(disk.Real(r.TempDir), r.origin.root) {
		return fmt.Errorf("the temp folder %s is inside the project, where no clone may go; set TMPDIR to another", r.TempDir)
	}
	if r.gates, err = readGateFiles(r.Runner, r.origin.root); err != nil {
		return err
	}
	if report.ReportPath, err = r.reportPath(); err != nil {
		return err
	}
	if r.saved = strings.TrimSuffix(report.ReportPath, ".json"); r.saved == report.ReportPath {
		r.saved += ".files"
	}
	changed, err := r.origin.changes(ctx, append(r.gates.paths, r.Source, report.ReportPath, r.saved, r.JUnitPath))
	switch {
	case err != nil:
		return err
	case changed != "" && !r.AllowDirty:
		return fmt.Errorf("the agent works on a clone of HEAD, which lacks the changes to %s; commit them, or give --allow-dirty to go without", changed)
	case changed != "":
		report.Warnings = append(report.Warnings, "the clones lack the uncommitted changes to "+changed)
	}
	for _, file := range []string{report.ReportPath, r.JUnitPath} {
		if err := checkWritable(file); err != nil {
			return fmt.Errorf("%s cannot be written (%w); name another file", file, err)
		}
	}
	return nil
}

func (r *run) reportPath() (string, error) {
	if r.ReportPath != "" {
		return r.ReportPath, nil
	}
	// Anyone may have made this folder, and only its owner can set its mode.
	dir := filepath.Join(r.TempDir, "intutic-chaos")
	if err := os.MkdirAll(dir, 0o700); err != nil || place.LocalDisk().IsLink(dir) || os.Chmod(dir, 0o700) != nil {
		return "", fmt.Errorf("%s is not a folder of your own; name the report's file with --out", dir)
	}
	return filepath.Join(dir, fmt.Sprintf("report-%s-%s-%s.json", r.Experiment.Name, time.Now().UTC().Format("20060102T150405Z"), call.RandomHex(4))), nil
}

func checkWritable(file string) error {
	if file == "" {
		return nil
	}
	if info, err := os.Stat(file); err == nil && !info.Mode().IsRegular() {
		return place.ErrNotRegular
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	probe, err := os.CreateTemp(filepath.Dir(file), ".intutic-chaos-*")
	if err != nil {
		return err
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

func (r *run) save(report *Report) error {
	const readable fs.FileMode = 0o644
	text, err := report.JSON()
	if err == nil {
		err = atomicfile.Write(report.ReportPath, text, readable)
	}
	if err != nil || r.JUnitPath == "" {
		return err
	}
	if text, err = report.JUnit(r.MinScore); err != nil {
		return err
	}
	return atomicfile.Write(r.JUnitPath, text, readable)
}
