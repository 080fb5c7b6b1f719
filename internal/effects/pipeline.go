package effects

import (
	"slices"

	"intutic-gate/internal/shell"
)

// upstream returns the nearest run that fits among those whose output reaches
// text, directly or through filters.
func (a *Analysis) upstream(text string, fits func(*Run) bool) *Run {
	const farthest = 32
	for pending, seen := []string{text}, 0; len(pending) > 0; pending = pending[1:] {
		for _, u := range a.Script.Unknowns(pending[0]) {
			from := a.runs[u.From]
			switch seen++; {
			case seen > farthest:
				return nil
			case from == nil:
				pending = append(pending, u.Of)
			case fits(from):
				return from
			default:
				pending = append(pending, from.Stdin)
			}
		}
	}
	return nil
}

// undoes reports whether r removes what the line has itself just made: an
// earlier run of the same kind fits made, and the line would have stopped had it failed.
func (r *Run) undoes(made func(*Run) bool) bool {
	const farthest = 64
	return slices.ContainsFunc(r.a.Runs[max(0, len(r.a.Runs)-farthest):], func(earlier *Run) bool {
		return earlier.Exit == shell.ExitCounts && !earlier.Optional && !earlier.Idle && earlier.Remote == r.Remote && made(earlier)
	})
}
