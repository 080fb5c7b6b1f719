package cmd

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/spool"
)

func newFlushCommands(a *app) []*cobra.Command {
	var wait time.Duration
	var stage string
	command := &cobra.Command{
		Use:   "flush",
		Short: "Deliver the waiting events to the control plane",
		Long: "Deliver the waiting events to the control plane, and exit 1 if any is left.\n\n" +
			"Events are delivered in the background anyway. Run this before the machine goes\n" +
			"away, as at the end of a CI job.",
		Args: cobra.NoArgs,
	}
	asJSON := addJSONFlag(command)
	command.Flags().DurationVar(&wait, "wait", 0, "keep retrying for this long if the control plane fails")
	command.Flags().StringVar(&stage, errandFlag, "", "")
	command.Flags().Lookup(errandFlag).Hidden = true
	command.RunE = func(command *cobra.Command, _ []string) error {
		if stage != "" {
			return runErrand(command.Context(), stage)
		}
		return a.flush(command.Context(), wait, *asJSON)
	}
	return []*cobra.Command{command}
}

func (a *app) flush(ctx context.Context, wait time.Duration, asJSON bool) error {
	s, err := a.setUp()
	if err != nil {
		return err
	}
	var result struct {
		Delivered int `json:"delivered"`
		spool.Status
	}
	// A job's last step must not fail because the job runs without a control plane.
	client, alone := s.controlPlane()
	if alone == nil {
		events := s.gate().Spool()
		var flushErr error
		result.Delivered, flushErr = flushWithin(ctx, wait, events, client)
		if result.Status, err = events.Status(); flushErr != nil {
			err = errors.Join(fmt.Errorf("%w; the events are kept in %s", flushErr, events.Dir()), err)
		}
	}
	switch {
	case asJSON:
		return errors.Join(printJSON(result), err)
	case alone != nil:
		fmt.Println("There is no control plane, so there are no events to deliver.")
	default:
		fmt.Printf("Events delivered: %d. Waiting: %d.\n", result.Delivered, result.Events)
	}
	if result.SetAside > 0 {
		fmt.Printf("Rejected by the control plane, and set aside in %s: %d.\n", s.gate().Spool().Dir(), result.SetAside)
	}
	return err
}

func flushWithin(ctx context.Context, wait time.Duration, events *spool.Spool, client *controlplane.Client) (total int, err error) {
	const longestFlush = 5 * time.Minute
	giveUp := time.Now().Add(wait)
	ctx, cancel := context.WithDeadline(ctx, giveUp.Add(longestFlush))
	defer cancel()
	for {
		delivered, err := events.Flush(ctx, client.SendEvents)
		total += delivered
		delay := controlplane.RetryDelay(err, time.Second)
		if err == nil || controlplane.KeyRefused(err) || time.Until(giveUp) < delay {
			return total, err
		}
		time.Sleep(delay)
	}
}
