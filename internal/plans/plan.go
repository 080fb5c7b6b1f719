// Package plans keeps the plans that sessions put up for review, and the answers given.
//
// A [Desk] is the one way in. Alone, it keeps each session's plans in a file.
// With a control plane it files them there.
package plans

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"intutic-gate/internal/call"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/secrets"
	"intutic-gate/internal/workflow"
)

// MaxBytes is the size of the longest plan. A reviewer must be shown all of it.
const MaxBytes = 256 << 10

// lifetime is how long a plan on this machine waits for its review, and how long its approval lasts.
const lifetime = 7 * 24 * time.Hour

// A Plan is the steps that a session means to take.
type Plan struct {
	controlplane.Plan
	// Dir is the project, where that is known.
	Dir string `json:"cwd,omitempty"`
}

// Status returns the plan's state in one plain word.
func (p *Plan) Status() string {
	switch {
	case p.IsApproved():
		return "approved"
	case p.State == controlplane.PlanPending:
		return "pending"
	case p.State == controlplane.PlanCompleted:
		return "ended"
	case p.State == controlplane.PlanExecuting:
		return "unreviewed"
	}
	return strings.ToLower(string(p.State))
}

// standingOf returns what a session's plans, oldest first, mean for its calls.
func standingOf(plans []*Plan) (s workflow.Standing) {
	for _, p := range plans {
		id := call.Shorten(cmp.Or(p.ID, "ID"), 100)
		s.News, s.Waiting = "", false
		switch {
		case p.IsApproved():
			s.Approved, s.Steps = true, nil
			for _, text := range p.Steps {
				// A step with a limit that cannot be read admits nothing.
				if step, err := workflow.ReadStep(text); err == nil {
					s.Steps = append(s.Steps, step)
				}
			}
		case p.State == controlplane.PlanPending:
			s.Waiting = true
			s.News = fmt.Sprintf("The plan %s waits for a review: tell the user, who can approve it with `intutic-gate plan approve %[1]s`, and retry after that", id)
		case p.State == controlplane.PlanRejected:
			s.News = fmt.Sprintf("The plan %s was REJECTED by %s", id, call.Shorten(cmp.Or(p.RejectedBy, "a reviewer"), 100))
			if reason := strings.TrimRight(strings.Join(strings.Fields(p.Rationale), " "), "."); reason != "" {
				s.News += ": " + call.Shorten(reason, 2000)
			}
		}
	}
	return s
}

// ReadSteps reads a plan in JSON or YAML: a list of steps, or an object that has
// one under "steps". It returns each step as JSON, with credentials redacted.
func ReadSteps(text []byte) ([]jsontext.Value, error) {
	const example = `such as [{"tool": "Bash", "command": "npm test"}]`
	tooLong := fmt.Errorf("the plan is over %d KiB; shorten it", MaxBytes>>10)
	if len(text) > MaxBytes {
		return nil, tooLong
	}
	var document any
	// YAML takes nearly all of JSON, but not each of its escapes.
	if json.Unmarshal(text, &document) != nil {
		if err := yaml.Unmarshal(text, &document); err != nil {
			return nil, fmt.Errorf("the plan is neither JSON nor YAML (%s); give a list of steps, %s", secrets.Redact(strings.TrimPrefix(err.Error(), "yaml: ")), example)
		}
	}
	if object, ok := document.(map[string]any); ok {
		document = object["steps"]
	}
	items, isList := document.([]any)
	if !isList && len(bytes.TrimSpace(text)) > 0 {
		return nil, fmt.Errorf("the plan is not a list; give a list of steps with no prose or // comment around it, %s", example)
	}
	if len(items) == 0 || len(items) > controlplane.MaxPlanSteps {
		return nil, fmt.Errorf("the plan has %d steps; give a list of 1 to %d, %s", len(items), controlplane.MaxPlanSteps, example)
	}
	steps, size := make([]jsontext.Value, len(items)), 0
	for i, item := range items {
		var err error
		if steps[i], err = encodeStep(item); err != nil {
			return nil, fmt.Errorf("step %d: %w", i+1, err)
		}
		if size += len(steps[i]); size > MaxBytes {
			return nil, tooLong
		}
	}
	return steps, nil
}

func encodeStep(item any) (jsontext.Value, error) {
	if description, ok := item.(string); ok {
		item = map[string]any{"description": description}
	}
	text, err := json.Marshal(item, json.Deterministic(true))
	if err != nil {
		return nil, errors.New("its keys and values must be plain text, numbers and lists")
	}
	step, err := workflow.ReadStep(text)
	return Redact(text), cmp.Or(err, step.Check())
}

// Redact hides the credentials in valid JSON, and cuts nothing, since a gate enforces what is left.
func Redact(value jsontext.Value) jsontext.Value {
	var out bytes.Buffer
	lenient := []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}
	in, encoder := jsontext.NewDecoder(bytes.NewReader(value), lenient...), jsontext.NewEncoder(&out, lenient...)
	for name := ""; ; {
		token, err := in.ReadToken()
		if err != nil {
			return bytes.TrimSpace(out.Bytes())
		}
		if kind, count := in.StackIndex(in.StackDepth()); token.Kind() == jsontext.KindString {
			switch text := token.String(); {
			case kind == jsontext.KindBeginObject && count%2 == 1:
				name, token = text, jsontext.String(secrets.Redact(text))
			case kind == jsontext.KindBeginObject && secrets.SecretName(name):
				token = jsontext.String("[redacted]")
			default:
				token = jsontext.String(secrets.Redact(text))
			}
		}
		_ = encoder.WriteToken(token) // the tokens are those of a valid value
	}
}
