package call

// A Level is how hard a rule objects. Levels are ordered: a greater one is stricter.
type Level int

// The levels, softest first. Off, Shadow and Warn let the call run.
const (
	Off Level = iota
	Shadow
	Warn
	Ask
	Hold
	Block
)

var levelNames = [...]string{"off", "shadow", "warn", "ask", "hold", "block"}

// ParseLevel returns the level with the given name.
func ParseLevel(name string) (Level, bool) {
	for level, known := range levelNames {
		if name == known {
			return Level(level), true
		}
	}
	return Off, false
}

func (l Level) String() string { return levelNames[l] }

// MarshalText writes the level by its name.
func (l Level) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// A Finding is one rule's objection to a call.
type Finding struct {
	Level Level `json:"level"`
	// Code is what the refusal carries if this finding blocks. A hold is always HELD.
	Code   Code   `json:"code"`
	RuleID string `json:"ruleId,omitempty"`
	// Reason is written for the agent. The verdict appends the rule id.
	Reason string `json:"reason"`
	// Source says where the rule was set, such as "built-in" or "FILE:LINE".
	Source   string     `json:"source,omitempty"`
	Scope    Scope      `json:"scope,omitzero"`
	Evidence []Evidence `json:"evidence,omitempty"`
}

// Scope names what a refusal is about, so that an agent can retry without it.
type Scope struct {
	Paths []string `json:"paths,omitempty"`
	Tools []string `json:"tools,omitempty"`
	// Step is what must be done first.
	Step string `json:"step,omitempty"`
}

// Evidence is one fact behind a finding.
type Evidence struct {
	Kind   string `json:"kind"`
	Detail string `json:"detail"`
}
