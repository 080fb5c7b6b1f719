package main

import "strings"

// workflowRows ask that the post-tool hook cost no more than a check does, and that the rules add little to one.
func workflowRows(typical *workload) []row {
	rules := setting{
		files: map[string]string{"home/.intutic/policy.yaml": "version: 1\nscope_paths: [src/]\nrequires_before: action:run_tests[ok] -> action:publish\n"},
		proof: check(bash("npm publish")).refusedBy("PREREQUISITE_UNMET"),
	}
	underRules := check(bash("git status")).in(rules).named("typical under the same rules")
	return []row{
		{"Post-tool hook", wallTime, afterCall(bash("git status"), "On branch main"), 1.05, typical},
		{"Post-tool hook, under workflow rules", wallTime, afterCall(bash("git status"), "On branch main").in(rules), 1.05, underRules},
		{"Post-tool hook, recording a test run", wallTime, afterCall(bash("npm test"), fill(30_000, "PASS src/part-#.test.js\n")+"Tests: 900 passed, 900 total").in(rules), 1.3, underRules},
		{"Typical `check`, under workflow rules", wallTime, underRules, 1.15, typical},
	}
}

// afterCall is Claude Code's event after a shell call that has succeeded.
func afterCall(c toolCall, output string) *workload {
	w := check(c)
	w.stdin = func(project string) string {
		return strings.Replace(c.claudePayload(project), `"PreToolUse"`, `"PostToolUse","tool_response":{"stdout":`+quote(output)+`,"stderr":"","interrupted":false}`, 1)
	}
	return w
}
