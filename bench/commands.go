package main

import (
	"fmt"
	"strings"
)

// commandRows cover the commands that people and scripts run, where a lag would be noticed.
func commandRows(typical *workload) []row {
	const noticeable = 0.1 // seconds
	large := policy(1000)
	large.proof = nil // it is for check
	return []row{
		{"`exec -- true`", wallTime, prints("", "exec", "--", "true"), 1.5, typical},
		{"`explain`", wallTime, prints("destructive.fs.project", "explain", "cd .. && rm -rf project"), 1.5, typical},
		{"`policy validate`, 1,000 rules", wallTime, prints("valid", "policy", "validate").in(large), noticeable, nil},
		{"`policy list`, 1,000 rules", wallTime, prints("last-rule", "policy", "list").in(large), noticeable, nil},
		{"`policy test`, 1,000 tests", wallTime, prints("1000 of 1000 passed", "policy", "test").in(policyTests(1000)), noticeable, nil},
		{"`install --dry-run`, five agents", wallTime, prints("opencode", "install", "--dry-run", "claude", "codex", "gemini", "copilot", "opencode"), noticeable, nil},
		{"`decision list`", wallTime, prints("[]", "decision", "list", "--json"), noticeable, nil},
	}
}

// prints is a command that must succeed, with want in its output.
func prints(want string, args ...string) *workload {
	return &workload{args: args, verify: func(o outcome) error {
		if !strings.Contains(o.stdout, want) {
			return fmt.Errorf("expected %q, got %s", want, o)
		}
		return succeeds(o)
	}}
}

func policyTests(n int) setting {
	tests := generatedRules(n, "  - {command: TOOL status NAME, expect: allow}", "  - {command: cd NAME; git reset --hard, expect: block}")
	return setting{files: map[string]string{"project/.intutic/policy.yaml": "tests:\n" + strings.Join(tests, "\n") + "\n"}}
}
