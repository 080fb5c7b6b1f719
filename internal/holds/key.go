package holds

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/call"
	"intutic-gate/internal/controlplane"
)

// KeyOf returns the key by which the Intutic SDK knows a call, with the words
// that a model only labels the call with left out.
func KeyOf(c *call.Call) controlplane.HoldKey {
	return controlplane.HoldKey{
		ToolNameNormalized: normalName(c.Tool),
		TargetHash:         fmt.Sprintf("%x", sha256.Sum256(canonical(withoutLabels(c)))),
	}
}

// Bind sums up what an approval is for: the call, its folder, the clusters it
// would use, and a digest of the files that it depends on.
func Bind(c *call.Call, clusters []string, files string) string {
	// Copilot sends its own name for a tool to its own hook files, and Claude Code's to the others.
	tool := c.Tool
	if c.Harness == "copilot" && len(c.Aliases) > 0 && len(c.Readings) == 0 {
		tool = c.Aliases[0]
	}
	parts := append([]string{normalName(tool), KeyOf(c).TargetHash, c.Dir, files}, clusters...)
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// withoutLabels leaves other tools' arguments whole: for them a description is data.
func withoutLabels(c *call.Call) *call.Value {
	var labels []string
	switch {
	case !c.Input.IsObject():
		return c.Input
	case slices.ContainsFunc(c.Names(), func(name string) bool { return call.IsShellTool(normalName(name)) }):
		labels = []string{"description", "explanation", "goal", "justification"}
	case c.Harness != "" && c.Input.Get("subagent_type", "agent_type") != nil && slices.Contains([]string{"task", "agent"}, normalName(c.Tool)):
		labels = []string{"description"}
	case c.Harness == "vscode" && slices.Contains(c.Aliases, "Edit"):
		labels = []string{"explanation"}
	}
	var kept []call.Value
	for member := range c.Input.Items() {
		if !member.IsString() || !slices.Contains(labels, member.Name()) {
			kept = append(kept, *member)
		}
	}
	return call.NewObject(kept...)
}

// canonical writes RFC 8785, except that integers stay exact.
func canonical(input *call.Value) []byte {
	text := jsontext.Value(input.AppendJSON(nil))
	if text.Kind() == jsontext.KindNull {
		return []byte("{}")
	}
	// On an error the text stays in arrival order, which still tells calls apart.
	_ = text.Format(jsontext.ReorderRawObjects(true), jsontext.AllowDuplicateNames(true))
	return text
}

// normalName trims and lowers a name as JavaScript does. It differs from
// [strings.ToLower] on two letters.
func normalName(tool string) string {
	letters := []rune(strings.TrimFunc(tool, func(r rune) bool { return r == '\uFEFF' || r != '\u0085' && unicode.IsSpace(r) }))
	cased := func(i int) bool {
		return i >= 0 && i < len(letters) && unicode.In(letters[i], unicode.Upper, unicode.Lower, unicode.Title)
	}
	var name strings.Builder
	for i, r := range letters {
		switch {
		case r == 'İ':
			name.WriteString("i\u0307")
		case r == 'Σ' && cased(i-1) && !cased(i+1):
			name.WriteRune('ς')
		default:
			name.WriteRune(unicode.ToLower(r))
		}
	}
	return name.String()
}
