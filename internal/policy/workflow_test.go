package policy

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func describeWorkflow(f *File, problems []Problem) string {
	var parts []string
	for _, rule := range f.Workflow {
		parts = append(parts, fmt.Sprintf("%s %s = %s", rule.Level, rule.ID(), rule))
	}
	for _, problem := range problems {
		parts = append(parts, fmt.Sprintf("line %d (warning: %t): %s", problem.Line, problem.Warning, problem.Message))
	}
	return strings.Join(parts, "\n")
}

func TestWorkflowKeys(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"scope_paths: [a, '{b,c}/**']":                                   "block scope_paths.policy.yaml = a, {b,c}/**",
		"plan_approval: strict\nworkflow_mode: shadow":                   "shadow plan_approval.policy.yaml = strict",
		"requires_before:\n- action:run_tests[ok]~>Ship":                 "block requires_before.action:run_tests[ok]~>Ship",
		"scope_paths: []":                                                "no file could be changed",
		"scope_paths: ['a[']":                                            "not a valid glob",
		"plan_approval: true":                                            "use required or strict",
		"plan_approval: [strict]":                                        "one piece of text",
		"requires_before: action:deploy":                                 "write it as",
		"requires_before: action:run_tests -> action:deploy":             "only action:run_tests[ok]",
		"requires_before: action:run_tests[ok] -> deploy":                "write action:deploy",
		"requires_before: action:run_tests[ok] -> action:ship":           "the actions are",
		"requires_before: action:run_tests[ok] -> action:deploy, Notify": "one action:NAME",
	} {
		f := &File{Path: "/p/.intutic/policy.yaml"}
		problems := f.parse(text, nil)
		if got := describeWorkflow(f, problems); !strings.Contains(got, want) {
			t.Errorf("%s\ngot %s\nwant %s", text, got, want)
		}
		writer, cached := codec{writing: true}, new(File)
		f.code(&writer)
		if cached.code(&codec{in: string(writer.out)}); !reflect.DeepEqual(cached.Workflow, f.Workflow) {
			t.Errorf("%s\nis cached as %+v", text, cached.Workflow)
		}
	}
}

func TestWorkflowKeysInAnSOP(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"scope_paths: /a, b\nscope_paths: c\nscope_paths_mode: on": "block scope_paths.Local SOP: ops/a.md = a, b, c",
		"scope_paths:\n  - a\nscope_paths_mode: advise":            "shadow scope_paths.Local SOP: ops/a.md = a",
		"scope_paths: a":                                                     "(warning: true): this scope only reports",
		"plan_approval: required\nmode: shadow":                              "shadow plan_approval.Local SOP: ops/a.md = required",
		"plan_approval: required\nroles: intern":                             "",
		"plan_approval: required\nintutic_enforced: false":                   "",
		"plan_approval: yes":                                                 "line 2 (warning: false)",
		`requires_before: ["Lint -> Ship", "action:run_tests[ok] -> Ship"]`:  "= action:run_tests[ok] -> Ship\nline 2 (warning: true): \"Lint -> Ship\" is ignored",
		"requires_before: [action:run_tests[ok] -> action:deploy]\ntitle: x": "= action:run_tests[ok] -> action:deploy",
	} {
		f := &File{Path: "/p/.intutic/sops/ops/a.md"}
		problems := f.parseSOP("---\n" + text + "\n---\n")
		if got := describeWorkflow(f, problems); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s\ngot %s\nwant %s", text, got, want)
		}
	}
}
