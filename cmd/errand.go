package cmd

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/spool"
)

// An errand is work for a background process, `log flush --errand STAGE`. The
// first stage only starts the second, which is then nobody's child: `exec`
// becomes a program that may wait for all of its own.
const (
	errandFlag  = "errand"
	stageDetach = "detach"
	stageWork   = "work"
)

// An errand is all that its process knows. It comes on stdin, where no other process sees the key.
type errand struct {
	Account  controlplane.Account `json:"account"`
	StateDir string               `json:"stateDir"`
	// With a SnapshotPath it refreshes that file. Without, it is the courier of the events.
	SnapshotPath string `json:"snapshotPath"`
}

func (e errand) start(stage string) error {
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	stdin, feed, err := os.Pipe()
	if err != nil {
		return err
	}
	defer feed.Close()
	process := exec.Command(executable, "log", "flush", "--"+errandFlag, stage)
	// It keeps no folder busy, and none of the caller's pipes open.
	process.Dir, process.Stdin = filepath.VolumeName(executable)+string(filepath.Separator), stdin
	detach(process)
	if err := errors.Join(process.Start(), stdin.Close()); err != nil {
		return err
	}
	go func() { _ = process.Wait() }() // a long-lived gate leaves no zombies
	return json.MarshalWrite(feed, e)
}

func runErrand(ctx context.Context, stage string) error {
	var e errand
	if err := json.UnmarshalRead(os.Stdin, &e); err != nil {
		return errors.New("--" + errandFlag + " is for the gate's own use; run `intutic-gate log flush`")
	}
	switch events, refreshes := spool.Open(e.StateDir, e.Account), e.SnapshotPath != ""; {
	case stage == stageDetach && (refreshes || events.NeedsCourier()):
		return e.start(stageWork)
	case stage == stageDetach:
		return nil
	case refreshes:
		return e.refresh(ctx)
	default:
		return events.Serve(ctx, controlplane.NewClient(e.Account, patientTimeout).SendEvents, spool.UsualPace())
	}
}
