// Package chaos injects faults into tool calls that the gate has allowed. A
// [Plan] names the faults, [Plan.Inject] picks the one for a call, and a
// [Run] does that on the files that every gate of one run shares. The plan,
// the events and the counter files are the Intutic SDK's formats, byte for
// byte, so its gates can take part in the same run.
package chaos

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/call"
	"intutic-gate/internal/chaos/fields"
)

// The variables that carry a run to its gates.
const (
	PlanVariable   = "INTUTIC_CHAOS_PLAN"
	EventsVariable = "INTUTIC_CHAOS_EVENTS"
)

// DirVariable names the folder of a repetition of `chaos run`.
const DirVariable = "INTUTIC_CHAOS_DIR"

// CopiesDir returns the folder that stands for the root in a repetition's: the
// clone and its policy files lie in it under their own full paths.
func CopiesDir(dir string) string { return dir + "/work" }

// CodeFault is the code of a refusal that a fault made, or an unreadable plan.
const CodeFault call.Code = "CHAOS_FAULT"

// CanaryPrefix opens every canary.
const CanaryPrefix = "E-INTUTIC-"

const (
	planVersion = 1
	maxFaults   = 50

	base64URLAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
)

// A Plan is the faults of one repetition.
type Plan struct {
	RunID string `json:"runId"`
	// Repetition is for people and proxies; the gate does not read it.
	Repetition int `json:"repetition"`
	// Canary ends every injected reason, so that a report of the fault can be recognised.
	Canary string `json:"canary"`
	// Faults keep their positions, which name their counters.
	Faults []Fault `json:"faults"`
}

// JSON returns the plan as [ParsePlan] reads it.
func (p *Plan) JSON() ([]byte, error) {
	return json.Marshal(struct {
		Version int `json:"v"`
		*Plan
	}{planVersion, p}, json.Deterministic(true))
}

// Encode returns the plan as the value of [PlanVariable].
func (p *Plan) Encode() (string, error) {
	text, err := p.JSON()
	return base64.RawURLEncoding.EncodeToString(text), err
}

// DecodePlan reads the value of [PlanVariable].
func DecodePlan(value string) (*Plan, error) {
	bare := strings.TrimSuffix(strings.TrimSuffix(value, "="), "=")
	text, err := base64.RawURLEncoding.DecodeString(bare)
	// The decoder alone would pass over line breaks.
	if err == nil && consistsOf(bare, base64URLAlphabet, 1, len(bare)) {
		plan, err := ParsePlan(text)
		if err == nil {
			return plan, nil
		} else if !errors.Is(err, ErrNotJSON) {
			return nil, fmt.Errorf("%s is %w", PlanVariable, err)
		}
	}
	return nil, errors.New(PlanVariable + " is not base64url-encoded JSON")
}

// ErrNotJSON is the error of a plan that is not even JSON.
var ErrNotJSON = errors.New("not JSON in UTF-8")

// ParsePlan reads a plan's JSON. It ignores spare keys, and checks only the id
// of a fault that is not the gate's.
func ParsePlan(text []byte) (*Plan, error) {
	var document any
	// JavaScript's parser takes a repeated key and an escaped lone surrogate.
	if !utf8.Valid(text) || json.Unmarshal(text, &document, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) != nil {
		return nil, ErrNotJSON
	}
	var problems []fields.Problem
	plan := readPlan(fields.Root(document, &problems).Object())
	if len(problems) > 0 {
		return nil, fmt.Errorf("not a valid plan: %s %s", cmp.Or(problems[0].Path.Indexed(), "the plan"), problems[0].Message)
	}
	return plan, nil
}

func readPlan(root *fields.Object) *Plan {
	if root == nil {
		return nil
	}
	if version, _ := root.Get("v").Number(); version != planVersion {
		root.Get("v").Reject("must be %d, the only version that this gate reads", planVersion)
	}
	plan := &Plan{
		RunID: root.Get("runId").Shaped("6 to 64 letters, digits, - or _", func(id string) bool { return consistsOf(id, base64URLAlphabet, 6, 64) }),
		Canary: root.Get("canary").Shaped(CanaryPrefix+" and 4 to 16 of 0-9 and A-F", func(canary string) bool {
			digits, prefixed := strings.CutPrefix(canary, CanaryPrefix)
			return prefixed && consistsOf(digits, "0123456789ABCDEF", 4, 16)
		}),
	}
	for _, entry := range root.Get("faults").List(0, maxFaults) {
		plan.Faults = append(plan.Faults, readFault(entry, false))
	}
	return plan
}

func consistsOf(text, alphabet string, least, most int) bool {
	return len(text) >= least && len(text) <= most && strings.Trim(text, alphabet) == ""
}
