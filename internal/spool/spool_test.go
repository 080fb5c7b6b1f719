package spool

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/controlplane"
)

func newSpool(t *testing.T) *Spool {
	t.Helper()
	return Open(t.TempDir(), controlplane.Account{URL: "https://gate.example.com", WorkspaceID: "ws"})
}

func event(n int) jsontext.Value {
	return fmt.Appendf(nil, `{"eventId":"%06d","timestamp":"2026-01-02T03:04:05.000Z"}`, n)
}

func events(from, to int) (all []jsontext.Value) {
	for n := from; n < to; n++ {
		all = append(all, event(n))
	}
	return all
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A receiver takes every batch that fail does not object to.
type receiver struct {
	mutex    sync.Mutex
	fail     func(batch []jsontext.Value) error
	got      []jsontext.Value
	requests int
}

func (r *receiver) send(_ context.Context, batch []jsontext.Value) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.requests++; r.fail != nil {
		if err := r.fail(batch); err != nil {
			return err
		}
	}
	r.got = append(r.got, batch...)
	return nil
}

func (r *receiver) distinct() int {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	seen := map[string]bool{}
	for _, event := range r.got {
		seen[string(event)] = true
	}
	return len(seen)
}

func answer(status int) error { return &controlplane.StatusError{Status: status} }

func TestABacklogGoesInOrderInBatchesThatFit(t *testing.T) {
	t.Parallel()
	s, want := newSpool(t), events(0, 1201)
	for range 40 {
		want = append(want, jsontext.Value(`{"toolInput":"`+strings.Repeat("x", 60_000)+`"}`))
	}
	must(t, s.Append(want...))
	r := &receiver{fail: func(batch []jsontext.Value) error {
		if size := len(joinLines(batch)); len(batch) > 500 || size > 1<<20 {
			t.Errorf("a batch of %d events and %d bytes", len(batch), size)
		}
		return nil
	}}
	n, err := s.Flush(t.Context(), r.send)
	if err != nil || n != len(want) || string(joinLines(r.got)) != string(joinLines(want)) || r.requests != 5 || s.Pending() {
		t.Errorf("delivered %d in %d requests, error %v", n, r.requests, err)
	}
}

func TestNoFailureLosesAnEvent(t *testing.T) {
	t.Parallel()
	for _, failure := range []error{errors.New("unreachable"), answer(302), answer(400), answer(401), answer(403), answer(404), answer(413), answer(429), answer(500)} {
		s, r := newSpool(t), &receiver{fail: func([]jsontext.Value) error { return failure }}
		for round := range 3 {
			must(t, s.Append(events(round*300, round*300+300)...))
			if _, err := s.Flush(t.Context(), r.send); !errors.Is(err, failure) {
				t.Errorf("%v: got %v", failure, err)
			}
		}
		status, err := s.Status()
		if err != nil || status.Events != 900 || status.LastError != failure.Error() || status.Oldest.Year() != 2026 || r.requests > 30 {
			t.Errorf("%v: %+v after %d requests, error %v", failure, status, r.requests, err)
		}
		r.fail = nil
		_, err = s.Flush(t.Context(), r.send)
		if status, _ = s.Status(); err != nil || r.distinct() != 900 || status != (Status{}) {
			t.Errorf("%v: %d arrived, %+v, error %v", failure, r.distinct(), status, err)
		}
	}
}

func TestWhatWasDeliveredBeforeAFailureIsNotSentAgain(t *testing.T) {
	t.Parallel()
	s, r := newSpool(t), new(receiver)
	r.fail = func([]jsontext.Value) error { return map[int]error{2: answer(503)}[r.requests] }
	must(t, s.Append(events(0, 700)...))
	first, _ := s.Flush(t.Context(), r.send)
	second, err := s.Flush(t.Context(), r.send)
	if first != 500 || second != 200 || len(r.got) != 700 || err != nil {
		t.Errorf("delivered %d, then %d, error %v", first, second, err)
	}
}

func TestAnEventThatTheServerRejectsHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	for _, bad := range []int{0, 7, 19} {
		s := newSpool(t)
		r := &receiver{fail: func(batch []jsontext.Value) error {
			if slices.ContainsFunc(batch, func(e jsontext.Value) bool { return string(e) == string(event(bad)) }) {
				return answer(http.StatusBadRequest)
			}
			return nil
		}}
		must(t, s.Append(events(0, 20)...))
		_, _ = s.Flush(t.Context(), r.send)
		_, err := s.Flush(t.Context(), r.send)
		if status, _ := s.Status(); err != nil || r.distinct() != 19 || status != (Status{SetAside: 1}) {
			t.Errorf("event %d: %d arrived, %+v, error %v", bad, r.distinct(), status, err)
		}
	}
}

func TestALineCutShortCostsOnlyItself(t *testing.T) {
	t.Parallel()
	s, r := newSpool(t), new(receiver)
	must(t, s.Append(event(1)))
	_, err := s.appendTo(openFile, event(2)[:20])
	must(t, errors.Join(err, s.Append(event(3))))
	if n, err := s.Flush(t.Context(), r.send); n != 2 || err != nil {
		t.Errorf("delivered %s, error %v", r.got, err)
	}
}

func TestAppendsThatRaceWithDeliveriesAllArrive(t *testing.T) {
	t.Parallel()
	const writers, each = 8, 300
	s, r := newSpool(t), new(receiver)
	s.fileBytes = 2000
	var group sync.WaitGroup
	for w := range writers {
		group.Go(func() {
			for n := range each {
				err := s.Append(event(w*each + n))
				if n%25 == 0 && err == nil {
					_, err = s.Flush(t.Context(), r.send)
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	if _, err := s.Flush(t.Context(), r.send); err != nil || r.distinct() != writers*each {
		t.Errorf("%d arrived, error %v", r.distinct(), err)
	}
}

func TestALongOutageDropsTheOldestAndSaysSo(t *testing.T) {
	t.Parallel()
	s, r := newSpool(t), new(receiver)
	s.fileBytes, s.totalBytes = 1000, 5000
	for n := range 500 {
		must(t, s.Append(event(n)))
	}
	status, _ := s.Status()
	_, err := s.Flush(t.Context(), r.send)
	if err != nil || !status.Overflowed || status.Bytes > 6000 || string(joinLines(r.got)) != string(joinLines(events(500-status.Events, 500))) {
		t.Errorf("%+v, error %v", status, err)
	}
}

func TestEventsStayWithTheirControlPlaneAndWorkspace(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	open := func(url, workspace, key string) *Spool {
		return Open(dir, controlplane.Account{URL: url, WorkspaceID: workspace, Key: key})
	}
	must(t, open("https://a.example.com", "w", "old").Append(event(1)))
	if !open("https://a.example.com", "w", "new").Pending() || open("https://b.example.com", "w", "old").Pending() || open("https://a.example.com", "x", "old").Pending() {
		t.Error("a spool must depend on the URL and the workspace, and not on the key")
	}
}

func TestANewerFormatIsReported(t *testing.T) {
	t.Parallel()
	s := newSpool(t)
	must(t, os.MkdirAll(strings.TrimSuffix(s.dir, "1")+"2", 0o700))
	if _, err := s.Status(); err == nil || !strings.Contains(err.Error(), "newer intutic-gate") {
		t.Errorf("got %v", err)
	}
}

func TestATopicIsDueOnceAPeriod(t *testing.T) {
	t.Parallel()
	s, start := newSpool(t), time.Now()
	for _, step := range []struct {
		topic string
		at    time.Duration
		due   bool
	}{{"a", 0, true}, {"a", time.Minute, false}, {"b", time.Minute, true}, {"a", 61 * time.Minute, true}, {"a", 62 * time.Minute, false}, {"a", -48 * time.Hour, true}} {
		if s.Due(step.topic, time.Hour, start.Add(step.at)) != step.due {
			t.Errorf("%+v does not hold", step)
		}
	}
}
