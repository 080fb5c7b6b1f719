package argv

import "slices"

// Covers reports whether given holds all that the example a does: its flags in
// any order and spelling, and its operands in order. * in the example stands
// for any text.
//
// A loose match lets other operands stand between the example's, after the
// first. An exact one does not, and wants every value of a flag to fit, so that
// a second --database cannot ride on an exception made for the first. For the
// same reason, further operands must fit the example's last, unless that is a verb.
func (a Args) Covers(given Args, exact bool) bool {
	for _, want := range a.Flags {
		if !a.flagCovers(want, given, exact) {
			return false
		}
	}
	next := 0
	for n, want := range a.Operands {
		for ; next < len(given.Operands) && !Wildcard(want, given.Operands[next]); next++ {
			if _, doubtful := slices.BinarySearch(given.doubtful, next); !doubtful && (exact || n == 0) {
				return false
			}
		}
		if next++; next > len(given.Operands) {
			return false
		}
	}
	if !exact || len(a.Operands) == 0 {
		return true
	}
	last := a.Operands[len(a.Operands)-1]
	for ; next < len(given.Operands) && !OneOf(verbs, last); next++ {
		if !Wildcard(last, given.Operands[next]) {
			return false
		}
	}
	return true
}

// verbs are the subcommands that a program's objects follow.
const verbs = "delete|destroy|remove|rm|rb|rmi|drop|reset|clean|clear|purge|prune|uninstall|down|checkout|restore|switch|push|" +
	"apply|create|replace|run|install|upgrade|deploy|up|sync|publish|get|token"

func (a Args) flagCovers(want Flag, given Args, exact bool) bool {
	if !want.HasValue {
		return given.Has(want.Names)
	}
	found := false
	for _, value := range given.Values(want.Names) {
		found = found || Wildcard(want.Value, value)
		named := slices.ContainsFunc(a.Values(want.Names), func(other string) bool { return Wildcard(other, value) })
		if exact && !named {
			return false
		}
	}
	return found
}
