package eval

import (
	"cmp"

	"intutic-gate/internal/call"
	"intutic-gate/internal/policy"
	"intutic-gate/internal/secrets"
)

// A TestResult says how one of a policy file's tests went.
type TestResult struct {
	Source string `json:"source"`
	Call   string `json:"call"`
	Passed bool   `json:"passed"`
	// Expected and Got are allow or a level, each with its rule if there is one.
	Expected string `json:"expected"`
	Got      string `json:"got"`
	Reason   string `json:"reason,omitempty"`
}

// RunTest judges a test's call as if it were made in dir. It changes nothing.
func (g *Gate) RunTest(budget Budget, f *policy.File, test policy.Test, dir string) TestResult {
	input, err := call.Parse([]byte(test.Input))
	d := g.EvaluateWithin(budget, Explaining, func() (*call.Call, error) {
		return &call.Call{Tool: test.Tool, Input: input, Dir: dir, CanAsk: true}, err
	})
	got := call.Finding{Level: d.Verdict.Level, RuleID: string(d.Verdict.Code)}
	if d.Deciding != nil {
		got = *d.Deciding
	} else if d.Failure == nil {
		// Of several advisories, the one that the test asks about speaks.
		for _, advisory := range d.Advisories() {
			if !test.Accepts(got) && advisory.Level > got.Level || test.Accepts(advisory) {
				got = advisory
			}
		}
	}
	shown := test.Tool + " " + test.Input
	if command := input.Get("command"); command.IsString() {
		shown = command.Text()
	}
	return TestResult{
		Source: f.Source(test.Line), Call: secrets.Redact(shown), Passed: test.Accepts(got),
		Expected: outcome(test.Expect, test.Rule), Got: outcome(got.Level, got.RuleID), Reason: secrets.Redact(cmp.Or(got.Reason, d.Verdict.Reason)),
	}
}

func outcome(level call.Level, rule string) string {
	text := level.String()
	if level == call.Off {
		text = "allow"
	}
	if rule != "" {
		text += " by " + rule
	}
	return text
}
