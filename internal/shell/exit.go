package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"intutic-gate/internal/argv"
)

// An Exit says what becomes of a program's exit status.
type Exit int8

const (
	// ExitLost is a status that a later command, or the end of a pipe, replaces.
	ExitLost Exit = iota
	// ExitIgnored is one that the line sets aside on purpose, with ||, ! or &.
	ExitIgnored
	// ExitCounts means that the line fails if the program does.
	ExitCounts
)

// A bearing is how the statement being walked bears on the line's exit status.
type bearing struct {
	// last is set where the statement's status is passed up to the line, and
	// shell where that of the shell around it is.
	last, shell bool
	// tested is set where a failure does not trip set -e.
	tested            bool
	ignored, optional bool
}

func (w *walker) exit() Exit {
	switch b := w.bearing; {
	case b.ignored || w.background:
		return ExitIgnored
	case !w.capturing && (b.last || b.shell && !b.tested && w.scalar(errexitVar) != ""):
		return ExitCounts
	}
	return ExitLost
}

// bearingOf returns where the code starts that a program runs, or the line itself for nil.
func bearingOf(parent *Program) bearing {
	if parent == nil {
		return bearing{last: true}
	}
	// Code in another language does as it likes with the status of what it starts.
	foreign := parent.Code != nil
	return bearing{last: parent.Exit == ExitCounts && !foreign, ignored: parent.Exit == ExitIgnored, optional: parent.Optional || foreign}
}

// before returns the bearing of a statement that another follows.
func (b bearing) before(next *syntax.Stmt) bearing {
	b.last = b.shell && exitStatusOf(next) == "$?"
	return b
}

// inside returns the bearing of the statements in a compound command.
func (b bearing) inside(cmd syntax.Command) bearing {
	switch cmd.(type) {
	case *syntax.IfClause, *syntax.CaseClause:
		b.optional = true
	case *syntax.WhileClause:
		b.last, b.optional = false, true
	case *syntax.ForClause:
		b.last = false
	}
	return b
}

// along returns the bearing of each link in a chain of && and ||.
func (b bearing) along(links []link) []bearing {
	bearings, ahead := make([]bearing, len(links)), b
	for i, l := range slices.Backward(links) {
		bearings[i] = ahead
		isOr := i > 0 && l.op == syntax.OrStmt
		// After &&, a link has run unless an earlier failure can go unseen.
		bearings[i].optional = b.optional || isOr || i > 0 && !ahead.last
		if ahead.tested = true; isOr {
			status := exitStatusOf(l.stmt)
			rethrown := status != "" && status != "0"
			ahead.last, ahead.ignored = b.shell && rethrown, b.ignored || !rethrown
		}
	}
	return bearings
}

// exitStatusOf returns the number, or "$?", that a statement ends its shell
// with. It is "" for any other statement.
func exitStatusOf(s *syntax.Stmt) string {
	switch cmd := s.Cmd.(type) {
	case *syntax.Block:
		if n := len(cmd.Stmts); n > 0 {
			if status := exitStatusOf(cmd.Stmts[n-1]); status != "$?" || n == 1 {
				return status
			}
		}
	case *syntax.CallExpr:
		if commandName(s) != "exit" || s.Background {
			return ""
		}
		if len(cmd.Args) == 1 {
			return "$?"
		}
		if param, ok := cmd.Args[1].Parts[0].(*syntax.ParamExp); ok && param.Short && param.Param.Value == "?" {
			return "$?"
		}
		return cmd.Args[1].Lit()
	}
	return ""
}

// takeOptions applies the options that a shell is started with.
func (w *walker) takeOptions(a argv.Args) {
	if a.Has("-e") || slices.Contains(a.Values("-o"), "errexit") {
		w.set(errexitVar, "-")
	}
	if slices.Contains(a.Values("-o"), "pipefail") {
		w.set(pipefailVar, "-")
	}
}
