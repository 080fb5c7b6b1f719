package main

import (
	"errors"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func TestOnlyTheExpectedAnswerCounts(t *testing.T) {
	t.Parallel()
	call := bash("git status")
	const allow = `{"decision":"allow"}` + "\n"
	for _, c := range []struct {
		name   string
		work   *workload
		answer outcome
		counts bool
	}{
		{"silence", check(call), outcome{}, true},
		{"a refusal of harmless work", check(call), outcome{exit: 2}, false},
		{"an explicit allow", check(call), outcome{stdout: allow}, false},
		{"the right refusal", check(call).refusedBy("x.y"), outcome{exit: 2, stdout: `{"ruleId":"x.y"}`}, true},
		{"another refusal", check(call).refusedBy("x.y"), outcome{exit: 2, stdout: `{"code":"GATE_CRASHED"}`}, false},
		{"a whole batch", batch(call, 2), outcome{stdout: allow + allow}, true},
		{"half a batch", batch(call, 2), outcome{stdout: allow}, false},
	} {
		if err := c.work.verify(c.answer); (err == nil) != c.counts {
			t.Errorf("%s: counts should be %v, got error %v", c.name, c.counts, err)
		}
	}
}

func TestARowHoldsOnlyWithinItsLimitAndWithRightAnswers(t *testing.T) {
	t.Parallel()
	timed := func(err error, seconds ...float64) *job {
		return &job{samples: map[measure][]float64{wallTime: seconds}, err: err}
	}
	wrong := errors.New("wrong")
	for _, c := range []struct {
		name       string
		work, base *job
		holds      bool
	}{
		{"at the limit, one outlier", timed(nil, 90, 3, 2), timed(nil, 2), true},
		{"over the limit", timed(nil, 3, 4), timed(nil, 2), false},
		{"fast but wrong", timed(wrong, 1), timed(nil, 2), false},
		{"a wrong base", timed(nil, 1), timed(wrong), false},
	} {
		r := row{measure: wallTime, work: &workload{}, limit: 1.5, base: &workload{}}
		p := plan{ours: map[*workload]*job{r.work: c.work, r.base: c.base}}
		if cells, holds := p.judge(r); holds != c.holds {
			t.Errorf("%s: holds should be %v, got %q", c.name, c.holds, cells)
		}
	}
}

func TestTheLargestWriteIsJustUnderTheLimit(t *testing.T) {
	t.Parallel()
	input := write(largestWrite).input(strings.Repeat("/folder", 30))
	if spare := mebibyte - len(input); spare < 0 || spare > 1024 || !jsontext.Value(input).IsValid() {
		t.Errorf("the input is %d bytes under the limit, or is not JSON", spare)
	}
}
