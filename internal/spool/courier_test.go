package spool

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/controlplane"
)

func brisk(linger, patience time.Duration) Pace {
	return Pace{Step: time.Millisecond, Gap: time.Millisecond, LongestGap: 4 * time.Millisecond, Linger: linger, Patience: patience}
}

func TestACourierOutlastsAnOutageAndThenEnds(t *testing.T) {
	t.Parallel()
	s, r := newSpool(t), new(receiver)
	r.fail = func([]jsontext.Value) error {
		if r.requests > 4 {
			return nil
		}
		if s.NeedsCourier() {
			t.Error("a second courier is asked for")
		}
		return errors.Join(answer(503), s.Append(event(r.requests)), s.Serve(t.Context(), nil, brisk(0, 0)))
	}
	must(t, s.Append(event(0)))
	if err := s.Serve(t.Context(), r.send, brisk(0, time.Hour)); err != nil || r.distinct() != 5 || !s.NeedsCourier() {
		t.Errorf("%d arrived, error %v", r.distinct(), err)
	}
}

func TestACourierGivesUpAndKeepsTheEvents(t *testing.T) {
	t.Parallel()
	for status, patience := range map[int]time.Duration{401: time.Hour, 403: time.Hour, 500: 10 * time.Millisecond} {
		s, r := newSpool(t), &receiver{fail: func([]jsontext.Value) error { return answer(status) }}
		must(t, s.Append(event(0)))
		if err := s.Serve(t.Context(), r.send, brisk(time.Hour, patience)); !controlplane.HasStatus(err, status) || !s.Pending() || !s.NeedsCourier() {
			t.Errorf("%d: got %v", status, err)
		}
	}
}

func TestACourierEndsWhenItIsDismissedOrItsHomeIsGone(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(stateDir string) error{"dismissed": Dismiss, "gone": os.RemoveAll} {
		s := newSpool(t)
		stateDir := filepath.Dir(filepath.Dir(s.dir))
		r := &receiver{fail: func([]jsontext.Value) error { return errors.Join(answer(503), end(stateDir)) }}
		must(t, s.Append(event(0)))
		if err := s.Serve(t.Context(), r.send, brisk(time.Hour, time.Hour)); !errors.Is(err, errDismissed) || r.requests != 1 {
			t.Errorf("%s: %d requests, error %v", name, r.requests, err)
		}
		if _, err := os.Stat(stateDir); name == "gone" && err == nil {
			t.Error("the courier made its folder again")
		}
	}
}
