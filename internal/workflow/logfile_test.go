package workflow

import (
	"reflect"
	"testing"
	"time"
)

func TestALogIsReadBackWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	at := time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC)
	runs := []testRecord{
		{Root: `/a "b"`, Result: Passed, At: at, UseID: "u", Changed: []string{"x\n", "é"}, ChangedBy: "git pull", Later: true},
		{Root: "/c", Result: Running, At: at},
	}
	text := encodeLog(runs)
	if got := decodeLog(text); !reflect.DeepEqual(got, runs) {
		t.Errorf("%s is read as %+v", text, got)
	}
	for _, damaged := range []string{string(text[:len(text)-1]), string(text) + "]}", `{"v":2,"runs":[{}]}`} {
		if got := decodeLog([]byte(damaged)); got != nil {
			t.Errorf("%s is read as %+v", damaged, got)
		}
	}
}
