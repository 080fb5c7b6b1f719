package cmd

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"intutic-gate/internal/chaos"
	"intutic-gate/internal/experiment"
)

// loadReplayPlan reads --plan, and names the faults that a replay cannot inject.
func loadReplayPlan(source string) (*chaos.Plan, error) {
	plan, err := readReplayPlan(source)
	if err != nil {
		return nil, err
	}
	for _, fault := range plan.Faults {
		if !fault.OfGate() {
			fmt.Fprintf(os.Stderr, "intutic-gate: %s needs a proxy, so it has no effect in a replay\n", fault.ID)
		}
	}
	return plan, nil
}

// readReplayPlan takes a plan as JSON or as its variable holds it, else an experiment.
func readReplayPlan(source string) (*chaos.Plan, error) {
	const largestPlan = 16 << 20
	var text []byte
	if file, err := os.Open(source); err == nil { // the experiment's loader reports a file that cannot be read
		defer file.Close()
		text, _ = io.ReadAll(io.LimitReader(file, largestPlan))
	}
	text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\uFEFF")))
	if plan, err := chaos.ParsePlan(text); err == nil {
		return plan, nil
	} else if bytes.HasPrefix(text, []byte("{")) && (errors.Is(err, chaos.ErrNotJSON) || !bytes.Contains(text, []byte(`"probes"`))) {
		return nil, fmt.Errorf("%s is %w", source, err)
	}
	if plan, err := chaos.DecodePlan(string(text)); err == nil {
		return plan, nil
	}
	e, err := experiment.Load(source, experiment.Overrides{})
	if err != nil {
		return nil, fmt.Errorf("--plan takes a plan in JSON, or an experiment: %w", err)
	}
	// A run draws a canary at random. A replay must say the same every time.
	return &chaos.Plan{Canary: chaos.CanaryPrefix + "0000", Faults: e.Faults}, nil
}
