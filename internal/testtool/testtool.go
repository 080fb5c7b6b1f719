// Package testtool finds the outside programs that a test needs.
package testtool

import (
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// Require returns the path of program. When it is not on PATH the test is skipped,
// or fails under INTUTIC_TEST_REQUIRE_TOOLS=1, so that CI cannot pass by skipping.
func Require(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(t, fmt.Sprintf("this test needs %s; `source .ci/tools` installs it (%v)", program, err))
	}
	return path
}

// Missing ends a test as [Require] does, for want of something other than a program.
func Missing(t testing.TB, why string) {
	t.Helper()
	stop := t.Skipf
	if os.Getenv("INTUTIC_TEST_REQUIRE_TOOLS") == "1" {
		stop = t.Fatalf
	}
	stop("%s", why)
}
