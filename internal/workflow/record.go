package workflow

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"intutic-gate/internal/call"
)

// A payload is the JSON of a snapshot's @rule record. The fields of other kinds must be absent.
type payload struct {
	Adjacent  *bool    `json:"adjacent,omitzero"`
	First     string   `json:"first,omitzero"`
	Mode      string   `json:"mode,omitzero"`
	Qualifier string   `json:"qualifier,omitzero"`
	Ref       string   `json:"ref"`
	Paths     []string `json:"scopePaths,omitzero"`
	Title     *string  `json:"sopTitle"`
	Then      string   `json:"then,omitzero"`
	V         float64  `json:"v"`
}

// Limits on a record, in characters or items.
const (
	longestTitle = 80
	longestPath  = 512
	mostPaths    = 64
)

// RecordKind returns the kind's name in a snapshot.
func (k Kind) RecordKind() string {
	if k == RequiresBefore {
		return "requires_outcome"
	}
	return string(k)
}

// Payload returns the JSON of the rule's record. ref is "SOP-ID#RECORD-KIND:NUMBER".
func (r Rule) Payload(ref string) []byte {
	title := []rune(strings.Join(strings.Fields(r.Title), " "))
	p := payload{V: 1, Ref: ref, Title: new(string(title[:min(len(title), longestTitle)])), Paths: r.Paths}
	switch r.Kind {
	case PlanApproval:
		p.Mode = r.String()
	case RequiresBefore:
		p.First, p.Qualifier, p.Adjacent, p.Then = testsAction, "ok", &r.Adjacent, r.Then
	case ScopePaths:
	}
	text, _ := json.Marshal(p) // only text that is not UTF-8 fails, and then no reader takes the record
	return text
}

// DecodeRecord reads the columns after a record's tag, and returns the id of
// the fallback line that the rule replaces. It takes only a record that it
// understands in full: for any other, the fallback line must go on refusing.
func DecodeRecord(record string) (rule Rule, fallbackID string, ok bool) {
	columns := strings.Split(record, "\t")
	if len(columns) != 4 {
		return rule, "", false
	}
	fallbackID, kind, rollout, encoded := columns[0], columns[1], columns[2], columns[3]
	text, err := base64.StdEncoding.DecodeString(encoded)
	var p payload
	if err != nil || base64.StdEncoding.EncodeToString(text) != encoded || json.Unmarshal(text, &p) != nil ||
		p.V != 1 || p.Title == nil || !isColumnText(*p.Title, longestTitle) {
		return rule, "", false
	}
	rule, keys := p.rule(kind)
	object, _ := call.Parse(text)
	number, numbered := refNumber(p.Ref, kind)
	if keys == 0 || keys != len(slices.Collect(object.Items())) || !numbered {
		return rule, "", false
	}
	if rule.Level = call.Shadow; rollout == "shadow" {
		return rule, "", fallbackID == "-"
	}
	const hashDigits = 12
	hash, named := strings.CutPrefix(fallbackID, kind+"-fallback:"+number+"@")
	rule.Level = call.Block
	return rule, fallbackID, rollout == "enforce" && named && len(hash) == hashDigits && strings.Trim(hash, "0123456789abcdef") == ""
}

// rule returns the payload's rule with the number of keys that its kind has, or 0 if it is not valid.
func (p payload) rule(kind string) (_ Rule, keys int) {
	const common = 3
	rule := Rule{Title: *p.Title}
	switch {
	case kind == PlanApproval.RecordKind() && (p.Mode == "required" || p.Mode == "strict"):
		rule.Kind, rule.Strict = PlanApproval, p.Mode == "strict"
		return rule, common + 1
	case kind == RequiresBefore.RecordKind() && p.First == testsAction && p.Qualifier == "ok" && p.Adjacent != nil && checkThen(p.Then) == nil:
		rule.Kind, rule.Then, rule.Adjacent = RequiresBefore, p.Then, *p.Adjacent
		return rule, common + 4
	case kind == ScopePaths.RecordKind() && len(p.Paths) > 0 && len(p.Paths) <= mostPaths:
		for _, path := range p.Paths {
			if path == "" || !isColumnText(path, longestPath) {
				return rule, 0
			}
			rule.Paths = append(rule.Paths, FromRoot(path))
		}
		rule.Kind = ScopePaths
		return rule, common + 1
	}
	return rule, 0
}

// FromRoot reads a path as snapshots and SOPs mean it: a leading slash is the project's root.
func FromRoot(path string) string {
	if path = strings.TrimLeft(path, "/"); path == "" {
		return "."
	}
	return path
}

func isColumnText(text string, longest int) bool {
	return utf8.RuneCountInString(text) <= longest && !strings.ContainsAny(text, "\t\r\n")
}

func refNumber(ref, kind string) (string, bool) {
	const largest = 999_999
	at := strings.LastIndex(ref, "#"+kind+":")
	if at <= 0 {
		return "", false
	}
	digits := ref[at+len(kind)+len("#:"):]
	n, _ := strconv.Atoi(digits)
	return digits, 1 <= n && n <= largest && strconv.Itoa(n) == digits
}
