package workflow

import (
	"strings"
	"testing"
)

func TestSummaries(t *testing.T) {
	t.Parallel()
	for want, outputs := range map[string][]string{
		"passed": {
			"===== 8 passed, 1 skipped, 2 warnings in 0.31s =====", "8 passed in 61.31s (0:01:01)", "Ran 3 tests in 0.001s\n\nOK",
			"Tests:       1 skipped, 3 passed, 4 total", "\x1b[2m      Tests \x1b[22m \x1b[1m\x1b[32m3 passed\x1b[39m (3)\r\n",
			"  12 passing (4ms)\n  1 pending", "ℹ tests 2\nℹ pass 2\nℹ fail 0", "# pass 2\n# fail 0", " 5 pass\n 0 fail", "ok | 3 passed | 0 failed (5ms)",
			"?   \ta\t[no test files]\nok  \ta/b\t(cached)", "DONE 12 tests in 0.412s", "Summary [ 0.02s] 5 tests run: 5 passed, 0 skipped",
			"test result: ok. 4 passed; 0 failed; 0 ignored\ntest result: ok. 0 passed; 0 failed; 0 ignored", "5 examples, 0 failures, 1 pending",
			"3 runs, 7 assertions, 0 failures, 0 errors, 0 skips", "1 doctest, 4 tests, 0 failures", "OK (3 tests, 5 assertions)",
			"[INFO] Tests run: 4, Failures: 0, Errors: 0, Skipped: 1", "Passed!  - Failed:     0, Passed:     3, Skipped:     0, Total:     3",
			"100% tests passed, 0 tests failed out of 5", strings.Repeat("noise\n", 50_000) + "  1 passing",
		},
		"failed": {
			"=== 1 failed, 8 passed in 0.31s ===", "=== 8 passed, 1 error in 0.31s ===", "1 failed, 2 passed in 0.02s", "Ran 3 tests in 0.001s\n\nFAILED (errors=1)",
			"Test Suites: 1 failed, 1 passed, 2 total\nTests:  3 passed, 3 total", " Tests  1 failed | 2 passed (3)", " Tests  2 passed (2)\n Errors  1 error",
			"  12 passing (4ms)\n  1 failing", "ℹ pass 2\nℹ fail 1", "FAILED | 2 passed | 1 failed (5ms)", "ok  \ta\t0.1s\nFAIL\tb [build failed]",
			"--- FAIL: TestX (0.00s)", "DONE 12 tests, 1 failure in 0.412s", "test result: FAILED. 3 passed; 1 failed; 0 ignored", "5 examples, 1 failure",
			"3 runs, 7 assertions, 0 failures, 1 errors, 0 skips", "FAILURES!", "[ERROR] Tests run: 4, Failures: 0, Errors: 1, Skipped: 0",
			"Failed!  - Failed:     1, Passed:     2", "80% tests passed, 1 tests failed out of 5",
		},
		"empty": {
			"===== no tests ran in 0.01s =====", "=== 3 deselected in 0.01s ===", "Ran 0 tests in 0.000s", "Tests:       0 total", "Tests:  3 skipped, 3 total",
			"No tests found, exiting with code 0", "  0 passing (1ms)", "ℹ pass 0\nℹ fail 0", "ok  \ta\t0.1s [no tests to run]", "0 examples, 0 failures",
			"test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 4 filtered out",
		},
		"": {"", "all good", "3 passed", "Found 2 errors in 3 files", "FAILURE is not an option", "okay then", "the tests: 3 failed yesterday", "=== RUN   TestX"},
	} {
		for _, output := range outputs {
			got := ""
			switch s := readSummary(outputLines(output), false); {
			case s.failed:
				got = "failed"
			case s.passed:
				got = "passed"
			case s.empty:
				got = "empty"
			}
			if got != want {
				t.Errorf("%.200q: got %q, want %q", output, got, want)
			}
		}
	}
}

func FuzzSummary(f *testing.F) {
	f.Add("=== 1 failed in 0.3s ===\n\x1b[1mTests: 3\x1b[")
	f.Add(`{"exit_code": 1, "output": "ok a"}`)
	f.Fuzz(func(t *testing.T, output string) {
		if !readSummary(outputLines("-\n"+output+"\nFAIL"), false).failed {
			t.Errorf("%q hides the failure that follows it", output)
		}
	})
}
