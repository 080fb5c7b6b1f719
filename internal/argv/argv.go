// Package argv reads a program's flags, subcommands and operands the way the
// program would: clusters, "=", "--", options before or after a subcommand,
// aliases and abbreviations. It knows no program: a [Spec] describes one.
package argv

import (
	"slices"
	"strings"
)

// A Spec describes a program's flags as a blank-separated list. "|" joins the
// spellings of one flag. A final "=" says that it takes a value, and "=?" that
// it takes one only when attached:
//
//	-n|--namespace= -f|--force -i|--in-place=?
//
// Only flags that take a value or have an alias need to be listed.
type Spec struct {
	Flags string
	Style Style
}

// Style holds the ways in which a program departs from the usual syntax.
type Style uint8

const (
	// Ordered programs stop reading flags at their first operand.
	Ordered Style = 1 << iota
	// SingleDash programs have no clusters: -name is one flag, the same as --name.
	SingleDash
	// Abbreviated programs take any unique prefix of a long flag.
	Abbreviated
)

// A Flag is one flag that was given.
type Flag struct {
	// Names holds all of the flag's spellings, joined by "|".
	Names    string
	Value    string
	HasValue bool
}

// Is reports whether the flag has one of the "|"-separated spellings.
func (f Flag) Is(names string) bool {
	for name := range strings.SplitSeq(names, "|") {
		if hasSpelling(f.Names, name) {
			return true
		}
	}
	return false
}

// Args is a program's arguments, read.
type Args struct {
	Flags    []Flag
	Operands []string
	// Separator is the number of operands before "--", or -1 if there is none.
	Separator int
	// doubtful lists the operands that follow an unlisted flag, and so may be its value.
	doubtful []int
}

// Parse reads words, which do not include the program's name.
func (s Spec) Parse(words []string) Args {
	a := Args{Separator: -1}
	afterUnlisted := false
	for len(words) > 0 {
		word := words[0]
		switch {
		case word == "--":
			a.Separator = len(a.Operands)
			a.Operands = append(a.Operands, words[1:]...)
			return a
		case len(word) > 1 && word[0] == '-':
			words, afterUnlisted = s.readFlags(&a, word, words[1:])
			continue
		case afterUnlisted:
			a.doubtful = append(a.doubtful, len(a.Operands))
		}
		if s.Style&Ordered != 0 {
			a.Operands = slices.Clip(words)
			return a
		}
		if a.Operands == nil {
			a.Operands = make([]string, 0, len(words))
		}
		a.Operands, words, afterUnlisted = append(a.Operands, word), words[1:], false
	}
	return a
}

// readFlags reads the flag or cluster in word. It returns the words left, and
// whether the last flag was an unlisted one with no value.
func (s Spec) readFlags(a *Args, word string, rest []string) ([]string, bool) {
	name, value, attached := strings.Cut(word, "=")
	if word[1] == '-' || s.Style&SingleDash != 0 || len(name) > 2 && s.find(name) != "" {
		if s.Style&SingleDash != 0 && word[1] == '-' {
			name = name[1:]
		}
		entry := s.find(name)
		return a.add(name, entry, value, attached, rest), entry == "" && !attached
	}
	entry := ""
	for i := 1; i < len(word); i++ {
		name = word[:2]
		if i > 1 {
			name = "-" + word[i:i+1]
		}
		entry = s.find(name)
		if tail := word[i+1:]; strings.Contains(entry, "=") || strings.HasPrefix(tail, "=") {
			if len(tail) > 1 {
				tail = strings.TrimPrefix(tail, "=")
			}
			return a.add(name, entry, tail, tail != "", rest), false
		}
		a.add(name, entry, "", false, nil)
	}
	return rest, entry == ""
}

func (a *Args) add(name, entry, value string, attached bool, rest []string) []string {
	flag := Flag{Names: name, Value: value, HasValue: attached}
	if entry != "" {
		flag.Names, _, _ = strings.Cut(entry, "=")
	}
	if !attached && strings.HasSuffix(entry, "=") && len(rest) > 0 {
		flag.Value, flag.HasValue, rest = rest[0], true, rest[1:]
	}
	a.Flags = append(a.Flags, flag)
	return rest
}

// find returns the spec's entry for a flag, or "".
func (s Spec) find(name string) string {
	abbreviated, candidates := "", 0
	for from := 0; ; {
		i := strings.Index(s.Flags[from:], name)
		if i < 0 {
			break
		}
		start, end := from+i, from+i+len(name)
		from = end
		if start > 0 && s.Flags[start-1] != ' ' && s.Flags[start-1] != '|' {
			continue
		}
		entry, _, _ := strings.Cut(s.Flags[strings.LastIndexByte(s.Flags[:start], ' ')+1:], " ")
		if end == len(s.Flags) || strings.IndexByte(" |=", s.Flags[end]) >= 0 {
			return entry
		}
		abbreviated, candidates = entry, candidates+1
	}
	if candidates == 1 && s.Style&Abbreviated != 0 && strings.HasPrefix(name, "--") {
		return abbreviated
	}
	return ""
}

func hasSpelling(names, name string) bool {
	for spelling := range strings.SplitSeq(names, "|") {
		if spelling == name {
			return true
		}
	}
	return false
}

// Has reports whether a flag with one of the "|"-separated spellings is on.
// The last use decides, and --flag=false and --no-flag turn it off.
func (a Args) Has(names string) bool {
	for _, flag := range slices.Backward(a.Flags) {
		if flag.Is(names) {
			return !strings.EqualFold(flag.Value, "false")
		}
		if negated, ok := strings.CutPrefix(flag.Names, "--no-"); ok && hasSpelling(names, "--"+negated) {
			return false
		}
	}
	return false
}

// Value returns the last value given to the flag, or "".
func (a Args) Value(names string) string {
	for _, flag := range slices.Backward(a.Flags) {
		if flag.Is(names) {
			return flag.Value
		}
	}
	return ""
}

// Values returns every value given to the flag, in order.
func (a Args) Values(names string) []string {
	var values []string
	for _, flag := range a.Flags {
		if flag.HasValue && flag.Is(names) {
			values = append(values, flag.Value)
		}
	}
	return values
}

// Operand returns the operand at index i, or "".
func (a Args) Operand(i int) string {
	if i < 0 || i >= len(a.Operands) {
		return ""
	}
	return a.Operands[i]
}

// After returns the arguments without their first n operands.
func (a Args) After(n int) Args {
	n = min(n, len(a.Operands))
	a.Operands, a.doubtful = a.Operands[n:], nil
	if a.Separator >= 0 {
		a.Separator = max(0, a.Separator-n)
	}
	return a
}
