package policy

import (
	"fmt"
	"slices"
	"strings"
)

// A Problem is something wrong with a file. Unless it is a warning, every call is refused for it.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line,omitzero"`
	Message string `json:"message"`
	Warning bool   `json:"warning,omitzero"`
}

func (p Problem) String() string {
	if p.Line == 0 {
		return p.File + ": " + p.Message
	}
	return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message)
}

// doubts lists the entries that are valid, but have no effect.
func (p *Policy) doubts() []Problem {
	ids := p.sources.BuiltIn()
	for _, f := range p.Files {
		for _, rule := range f.Rules {
			ids = append(ids, rule.ID)
		}
	}
	doubts := p.unserved()
	for _, f := range p.Files {
		for _, e := range f.Exceptions {
			if !f.teams && !namesAny(e.Rule, ids) {
				doubts = append(doubts, Problem{f.Path, e.Line, fmt.Sprintf("no built-in or local rule is named %.60q; %s", e.Rule, hint(e.Rule, ids)), true})
			}
		}
	}
	for _, entry := range p.Loosenings() {
		if !entry.Trusted {
			doubts = append(doubts, Problem{entry.File, entry.Line, "this loosens the policy, so it counts only after `intutic-gate policy trust`", true})
		}
	}
	return doubts
}

// names reports whether name is the id, a prefix of it that ends at a dot, or "*".
func names(name, id string) bool {
	rest, isPrefix := strings.CutPrefix(id, name)
	return name == "*" || isPrefix && (rest == "" || rest[0] == '.')
}

func namesAny(name string, ids []string) bool {
	return slices.ContainsFunc(ids, func(id string) bool { return names(name, id) })
}

// hint says what to write in place of a word that is not among those known.
func hint(word string, known []string) string {
	const fewEnoughToList = 24
	switch nearest := Nearest(word, known); {
	case nearest != "":
		return fmt.Sprintf("did you mean %q?", nearest)
	case word == "scope_paths_mode":
		return "that key is an SOP's: here a scope is enforced, unless workflow_mode is shadow"
	case len(known) <= fewEnoughToList:
		return "use one of " + strings.Join(known, ", ")
	}
	return "`intutic-gate policy list` shows them"
}

// Nearest returns the known word that word may be a slip for, or "".
func Nearest(word string, known []string) string {
	const longestWord = 100
	nearest, least := "", min(len(word)/3+2, 5)
	for _, candidate := range known {
		if len(word) <= longestWord && len(candidate) <= longestWord {
			if d := distance(strings.ToLower(word), strings.ToLower(candidate)); d < least {
				nearest, least = candidate, d
			}
		}
	}
	return nearest
}

// distance counts the bytes to insert, remove or replace to turn a into b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			replace := diagonal
			if a[i] != b[j] {
				replace++
			}
			diagonal, row[j+1] = row[j+1], min(replace, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
