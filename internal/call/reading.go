package call

// A Reading is one MCP server and tool that a harness's name for a tool may stand for.
type Reading struct {
	// Server is "" when the name says nothing of it.
	Server, Tool string
	// Configured is set when the harness's settings list the server.
	Configured bool
	// MayBeCut is set when the harness shortens long server names.
	MayBeCut bool
}

// Name returns the tool's name as a policy spells it.
func (r Reading) Name() string { return "mcp__" + r.Server + "__" + r.Tool }

// spelling returns a name as harnesses fold it into a tool's:
// they drop its case and replace its punctuation.
func spelling(server string) string {
	folded := []byte(server)
	for i, b := range folded {
		switch {
		case 'A' <= b && b <= 'Z':
			folded[i] += 'a' - 'A'
		case (b < 'a' || b > 'z') && (b < '0' || b > '9'):
			folded[i] = '_'
		}
	}
	return string(folded)
}

// IsTool reports whether the reading's tool may be the given one, as the harness spells it.
func (r Reading) IsTool(tool string) bool { return spelling(r.Tool) == spelling(tool) }

// Fits reports whether the reading's server may be the given one, as the harness spells it.
func (r Reading) Fits(server string) bool {
	// A name shorter than this is whole, so it stands for no longer one.
	const shortestCut = 12
	seen, whole := spelling(r.Server), spelling(server)
	if r.MayBeCut && len(seen) >= shortestCut && len(whole) > len(seen) {
		whole = whole[:len(seen)]
	}
	return seen == "" || seen == whole
}
