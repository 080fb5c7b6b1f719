package argv

import (
	"slices"
	"strings"
)

// Match reports whether the arguments fit a pattern, and returns them without
// the operands that it named. A pattern is a blank-separated list of terms:
//
//	delete|rm      the next operand is one of these; * stands for any text
//	...            any number of operands come before the next term
//	$              no operand is left
//	-f|--force     one of these flags is on
//	--mode=a|b     the flag has one of these values
//	!term          the flag is off, or the next operand is not this
//
// An operand that may be the value of an unlisted flag is skipped where it does
// not fit, so that a global option missing from a [Spec] hides no subcommand.
func (a Args) Match(pattern string) (Args, bool) {
	next, search := 0, false
	for term := range strings.SplitSeq(pattern, " ") {
		term, negated := strings.CutPrefix(term, "!")
		fits := true
		switch {
		case term == "":
		case term == "...":
			search = true
		case term == "$":
			fits = next == len(a.Operands)
		case term[0] == '-':
			fits = a.hasFlagTerm(term)
		case negated:
			_, fits = a.findOperand(term, next, search)
			search = false
		default:
			next, fits = a.findOperand(term, next, search)
			search = false
		}
		if fits == negated {
			return a, false
		}
	}
	return a.After(next), true
}

// MatchAny reports whether the arguments fit one of the comma-separated patterns.
func (a Args) MatchAny(patterns string) (Args, bool) {
	if patterns == "" {
		return a, false
	}
	for pattern := range strings.SplitSeq(patterns, ",") {
		if rest, ok := a.Match(pattern); ok {
			return rest, true
		}
	}
	return a, false
}

// Fits is [Args.MatchAny] for callers that need only the answer.
func (a Args) Fits(patterns string) bool {
	_, ok := a.MatchAny(patterns)
	return ok
}

func (a Args) hasFlagTerm(term string) bool {
	names, values, hasValues := strings.Cut(term, "=")
	if !hasValues {
		return a.Has(names)
	}
	return slices.ContainsFunc(a.Flags, func(f Flag) bool { return f.Is(names) && OneOf(values, f.Value) })
}

// findOperand returns the index after the operand that fits term.
func (a Args) findOperand(term string, from int, search bool) (int, bool) {
	for i := from; i < len(a.Operands); i++ {
		if OneOf(term, a.Operands[i]) {
			return i + 1, true
		}
		if _, doubtful := slices.BinarySearch(a.doubtful, i); !search && !doubtful {
			break
		}
	}
	return from, false
}

// OneOf reports whether word fits one of the "|"-separated wildcards.
func OneOf(wildcards, word string) bool {
	if !strings.Contains(wildcards, word) && !strings.Contains(wildcards, "*") {
		return false // the usual answer, found without splitting
	}
	for wildcard := range strings.SplitSeq(wildcards, "|") {
		if Wildcard(wildcard, word) {
			return true
		}
	}
	return false
}

// Wildcard reports whether word fits a pattern in which * stands for any text.
func Wildcard(pattern, word string) bool {
	head, pattern, wild := strings.Cut(pattern, "*")
	if !wild {
		return head == word
	}
	word, ok := strings.CutPrefix(word, head)
	for ok {
		if head, pattern, wild = strings.Cut(pattern, "*"); !wild {
			return strings.HasSuffix(word, head)
		}
		_, word, ok = strings.Cut(word, head)
	}
	return false
}
