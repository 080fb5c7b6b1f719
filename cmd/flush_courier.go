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

// A courier is `log flush --courier STAGE`. The first stage only starts the
// second, which is then nobody's child: `exec` becomes a program that may wait
// for all of its own.
const (
	courierFlag = "courier"
	stageDetach = "detach"
	stageServe  = "serve"
)

// An errand is all that a courier knows. It comes on stdin, where no other process sees the key.
type errand struct {
	Account  controlplane.Account `json:"account"`
	StateDir string               `json:"stateDir"`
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
	courier := exec.Command(executable, "log", "flush", "--"+courierFlag, stage)
	// It keeps no folder busy, and none of the caller's pipes open.
	courier.Dir, courier.Stdin = filepath.VolumeName(executable)+string(filepath.Separator), stdin
	detach(courier)
	if err := errors.Join(courier.Start(), stdin.Close()); err != nil {
		return err
	}
	go func() { _ = courier.Wait() }() // a long-lived gate leaves no zombies
	return json.MarshalWrite(feed, e)
}

func (a *app) beCourier(ctx context.Context, stage string) error {
	var e errand
	if err := json.UnmarshalRead(os.Stdin, &e); err != nil {
		return errors.New("--" + courierFlag + " is for the gate's own use; run `intutic-gate log flush`")
	}
	events := spool.Open(e.StateDir, e.Account)
	if stage == stageServe {
		return events.Serve(ctx, controlplane.NewClient(e.Account, patientTimeout).SendEvents, spool.UsualPace())
	}
	if !events.NeedsCourier() {
		return nil
	}
	return e.start(stageServe)
}
