package experiment

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"intutic-gate/internal/chaos"
	"intutic-gate/internal/place"
)

// A workspace is the throwaway folder of one repetition. The run's files lie
// beside the clone, where no git clean or git add meets them.
type workspace struct {
	dir string
	// work is the [chaos.CopiesDir], and clone the project in it.
	work, clone string
	bin         string
	wrap        string
	// inherited is the runner's environment, and variables what a repetition adds.
	inherited, variables []string

	log       eventLog
	recording *sharedFile
}

func (r *run) newWorkspace(plan *chaos.Plan) (*workspace, error) {
	encoded, err := plan.Encode()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(place.LocalDisk().Real(r.TempDir), "intutic-chaos-")
	if err != nil {
		return nil, err
	}
	w := &workspace{dir: dir, work: chaos.CopiesDir(dir), bin: dir + "/bin", wrap: r.Wrap, inherited: r.origin.environ}
	w.clone = filepath.Join(w.work, r.origin.root)
	events := dir + eventsFile
	w.variables = []string{
		chaos.DirVariable + "=" + dir, chaos.PlanVariable + "=" + encoded, chaos.EventsVariable + "=" + events,
		"INTUTIC_REPO_ROOT=" + w.clone, "INTUTIC_SESSION_ID=" + plan.RunID,
	}
	var logErr, recordingErr error
	w.log.file, logErr = createShared(events)
	w.recording, recordingErr = createShared(chaos.RecordingPath(events))
	if err := errors.Join(logErr, recordingErr, os.Mkdir(chaos.CountersDir(events), 0o777)); err != nil {
		return nil, errors.Join(err, w.close(false))
	}
	return w, nil
}

// furnish puts the project, its policy and the gate in a workspace.
func (r *run) furnish(ctx context.Context, w *workspace) error {
	if err := r.origin.cloneTo(ctx, w.clone); err != nil {
		return err
	}
	if err := r.gates.copyTo(w); err != nil {
		return fmt.Errorf("copying the project's policy and hooks into the clone: %w", err)
	}
	return nil
}

func (w *workspace) environ() []string {
	return slices.Concat(w.inherited, w.variables, []string{"PWD=" + w.dir})
}

func (w *workspace) close(keep bool) error {
	_, _ = w.log.file.Close(), w.recording.Close() // they were only read
	if keep || os.RemoveAll(w.dir) == nil {
		return nil
	}
	// Some tools leave read-only folders.
	_ = filepath.WalkDir(w.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	if err := os.RemoveAll(w.dir); err != nil {
		return fmt.Errorf("the clone is left in %s, for you to remove: %w", w.dir, err)
	}
	return nil
}
