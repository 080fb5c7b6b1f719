package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/holds"
)

// awaitReview decides, and decides again each time a hold is reviewed within the wait.
func awaitReview(s *setup, wait time.Duration, decide func(awaited []string) call.Verdict) call.Verdict {
	verdict := decide(nil)
	if wait <= 0 || verdict.HoldID == "" {
		return verdict
	}
	ctx, cancel := context.WithTimeout(context.Background(), wait)
	defer cancel()
	desk := s.desk()
	defer desk.Close()
	if h, err := desk.Find(ctx, verdict.HoldID); err == nil && h.Status == holds.Rejected {
		return verdict
	}
	// Another rule may hold the call next, and so may an edit made during the wait.
	for all := []string{}; verdict.HoldID != "" && !slices.Contains(all, verdict.HoldID); verdict = decide(all) {
		awaited := verdict.HoldID
		all = append(all, awaited)
		fmt.Fprintf(os.Stderr, "%s\nintutic-gate: waiting for a review of %s (--wait %v)\n", verdict.Message(), awaited, wait)
		if _, err := desk.Wait(ctx, awaited); err != nil {
			verdict.Reason = call.Printable(waitFailure(awaited, wait, err).Error()) + ", so the command did not run"
			return verdict
		}
	}
	return verdict
}

func waitFailure(id string, wait time.Duration, err error) error {
	if !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	if outage, ok := errors.AsType[*holds.OutageError](err); ok {
		return fmt.Errorf("no review of %s was seen within %v (%w)", id, wait, outage.Cause)
	}
	return fmt.Errorf("%s was not reviewed within %v", id, wait)
}
