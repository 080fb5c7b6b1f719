package call

// A Call is one use of a tool that an agent asks for.
type Call struct {
	// Tool is the name as the caller gave it.
	Tool string
	// Aliases are other harnesses' names for the same tool, which rules may use.
	Aliases []string
	// Readings are set when the name leaves the tool's MCP server in doubt. Each
	// is among the aliases too.
	Readings []Reading
	// Input is the tool's arguments; nil if there are none.
	Input *Value
	// Dir is the absolute folder that the call runs in.
	Dir string
	// InOwnDir is set when Dir already is the folder that the arguments name.
	InOwnDir  bool
	SessionID string
	// StartDir is where the agent started, if its harness says so.
	StartDir string
	// Harness names the program that sent the call; "" for a plain call.
	Harness string
	// UseID is the harness's id for this one use of the tool, if it has any.
	UseID string
	// AwaitedHolds are those whose review the call has stayed paused for. No payload can set them.
	AwaitedHolds []string
	// Paused is set where the call stays paused while it is held, under a UseID that is never reused. No payload can set it.
	Paused bool
	// CanAsk is set when the harness can safely put the call to a person itself.
	CanAsk bool
	// Ran is set for the report of a call that has already run.
	Ran bool
	// Outcome is how a call that has run ended.
	Outcome Outcome

	serialised string
}

// Names returns the tool's name as called, then its aliases.
func (c *Call) Names() []string { return append([]string{c.Tool}, c.Aliases...) }

// Serialised returns the arguments as compact JSON in arrival order: the text
// that argument patterns are matched against.
func (c *Call) Serialised() string {
	if c.serialised == "" {
		c.serialised = string(c.Input.AppendJSON(nil))
	}
	return c.serialised
}

// InputFits reports whether the serialised arguments are within [MaxInput].
func (c *Call) InputFits() bool {
	// Counting is far cheaper than serialising, and settles all but the edge.
	const punctuation, longestNumber = len(`"":"",`), 25
	most := 0
	for v := range c.Input.Walk() {
		most += mostQuoted(v.name) + mostQuoted(v.text) + punctuation + longestNumber
	}
	return most <= MaxInput || len(c.Serialised()) <= MaxInput
}

// mostQuoted bounds the length of text once it is escaped.
func mostQuoted(text string) int {
	n := len(text)
	for i := range len(text) {
		switch b := text[i]; {
		case b > '\\':
		case b == '"' || b == '\\' || b == '\n' || b == '\t':
			n++
		case b < ' ':
			n += len(`\u0000`) - 1
		}
	}
	return n
}
