package testtool

import (
	"os"
	"testing"
)

// recorder notes how a test would have ended.
type recorder struct {
	testing.TB
	outcome string
}

func (r *recorder) Skipf(string, ...any)  { r.outcome = "skipped" }
func (r *recorder) Fatalf(string, ...any) { r.outcome = "failed" }

func TestMissingProgramSkipsUnlessToolsAreRequired(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ program, required, path, outcome string }{
		{self, "1", self, ""},
		{"no-such-program", "", "", "skipped"},
		{"no-such-program", "0", "", "skipped"},
		{"no-such-program", "1", "", "failed"},
	} {
		t.Setenv("INTUTIC_TEST_REQUIRE_TOOLS", c.required)
		r := &recorder{TB: t}
		if path := Require(r, c.program); path != c.path || r.outcome != c.outcome {
			t.Errorf("%+v: got path %q, outcome %q", c, path, r.outcome)
		}
	}
}
