package call

// A Call is one use of a tool that an agent asks for.
type Call struct {
	// Tool is the name as the caller gave it.
	Tool string
	// Input is the tool's arguments; nil if there are none.
	Input *Value
	// Dir is the absolute folder that the call runs in.
	Dir       string
	SessionID string
	// StartDir is where the agent started, if its harness says so.
	StartDir string

	serialised string
}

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
