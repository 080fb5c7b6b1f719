package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A status is what is known of a command's exit status.
type status int8

const (
	undecided status = iota
	success
	failure
)

func statusOf(ok bool) status {
	if ok {
		return success
	}
	return failure
}

func (s status) negated() status {
	if s == undecided {
		return s
	}
	return statusOf(s == failure)
}

// A halt says that the statements which follow would not run.
type halt int8

const (
	running halt = iota
	returned
	exited
)

// prunes reports whether code that provably cannot run is skipped. It is in a
// script, whose other subcommands are not what the agent asked for. Everything
// in the line itself is judged, except behind a test for a file that is there.
func (w *walker) prunes() bool { return w.file != nil }

func (w *walker) stopped() bool { return w.err != nil || w.halt != running && w.prunes() }

func (w *walker) list(stmts []*syntax.Stmt) status {
	result, outer := success, w.bearing
	for i, stmt := range stmts {
		if w.stopped() {
			break
		}
		if i+1 < len(stmts) {
			w.bearing = outer.before(stmts[i+1])
		}
		result = w.stmt(stmt)
		w.bearing = outer
	}
	return result
}

func (w *walker) stmt(s *syntax.Stmt) status {
	if s == nil || !w.enter() {
		return undecided
	}
	defer w.leave()
	if w.sawFile = false; s.Background || s.Coprocess || s.Disown {
		w.subshell(func() {
			w.background = true
			w.foreground(s)
		})
		return success
	}
	if s.Negated {
		defer func(outer bearing) { w.bearing = outer }(w.bearing)
		w.bearing.ignored = true
		return w.foreground(s).negated()
	}
	return w.foreground(s)
}

func (w *walker) foreground(s *syntax.Stmt) status {
	run := func() status { return w.redirected(s) }
	switch s.Cmd.(type) {
	case *syntax.CallExpr, *syntax.DeclClause, *syntax.TestClause:
		return w.everyChoice(run)
	}
	if len(s.Redirs) > 0 {
		return w.everyChoice(run)
	}
	return w.command(s.Cmd)
}

func (w *walker) command(cmd syntax.Command) status {
	result, outer := undecided, w.bearing
	w.bearing = outer.inside(cmd)
	switch cmd := cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		result = w.call(cmd)
	case *syntax.DeclClause:
		w.declare(cmd)
	case *syntax.BinaryCmd:
		if isPipe(cmd.Op) {
			w.pipeline(cmd)
		} else {
			result = w.andOr(cmd)
		}
	case *syntax.Block:
		result = w.list(cmd.Stmts)
	case *syntax.Subshell:
		w.subshell(func() { result = w.list(cmd.Stmts) })
	case *syntax.IfClause:
		w.ifClause(cmd)
	case *syntax.CaseClause:
		w.everyChoice(func() status { w.caseClause(cmd); return undecided })
	case *syntax.ForClause:
		w.everyChoice(func() status { w.forClause(cmd); return undecided })
	case *syntax.WhileClause:
		w.whileClause(cmd)
	case *syntax.TestClause:
		result = w.testExpr(cmd.X)
	case *syntax.FuncDecl:
		w.defineFunction(cmd)
	case *syntax.TimeClause:
		result = w.stmt(cmd.Stmt)
	default:
		w.nested(cmd)
	}
	w.bearing = outer
	return result
}

// nested visits the commands inside a construct whose own meaning does not
// matter here, such as arithmetic.
func (w *walker) nested(node syntax.Node) {
	syntax.Walk(node, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.CmdSubst:
			w.substitute(n.Stmts)
		case *syntax.Stmt:
			w.stmt(n)
		case *syntax.UnaryArithm:
			w.forgetNumber(n.X)
			return true
		case *syntax.BinaryArithm:
			if op := n.Op.String(); strings.HasSuffix(op, "=") && !slices.Contains([]string{"==", "!=", "<=", ">="}, op) {
				w.forgetNumber(n.X)
			}
			return true
		default:
			return true
		}
		return false
	})
}

// forgetNumber makes a variable that arithmetic changes unknown.
func (w *walker) forgetNumber(x syntax.ArithmExpr) {
	if word, ok := x.(*syntax.Word); ok && syntax.ValidName(word.Lit()) {
		w.set(word.Lit(), w.opaque())
	}
}

func isPipe(op syntax.BinCmdOperator) bool { return op == syntax.Pipe || op == syntax.PipeAll }

// A link is one statement of a chain, with the operator before it.
type link struct {
	op   syntax.BinCmdOperator
	stmt *syntax.Stmt
}

// flatten lists a chain, which the parser nests to the left, without recursing.
func flatten(cmd *syntax.BinaryCmd) []link {
	var links []link
	for {
		links = append(links, link{cmd.Op, cmd.Y})
		left, ok := cmd.X.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(left.Op) != isPipe(cmd.Op) || cmd.X.Negated || len(cmd.X.Redirs) > 0 {
			links = append(links, link{stmt: cmd.X})
			slices.Reverse(links)
			return links
		}
		cmd = left
	}
}

func (w *walker) pipeline(cmd *syntax.BinaryCmd) {
	links, stdin := flatten(cmd), w.stdin
	for i, l := range links {
		pipe := w.stdout
		if i < len(links)-1 {
			pipe = new(output)
		}
		w.subshell(func() {
			if i < len(links)-1 && w.scalar(pipefailVar) == "" {
				w.bearing.last, w.bearing.shell = false, false
			}
			w.stdin, w.stdout = stdin, pipe
			w.stmt(l.stmt)
		})
		if i < len(links)-1 {
			stdin = &input{text: string(pipe.text)}
		}
	}
}

// andOr walks a chain of && and ||. An ordinary command is taken to succeed, so
// what follows it with && surely runs. What follows a test, or ||, only may.
func (w *walker) andOr(cmd *syntax.BinaryCmd) status {
	links, guarded, start := flatten(cmd), w.guarded, w.checkpoint()
	bearings := w.bearing.along(links)
	var optional []checkpoint
	settle := func() {
		for _, c := range slices.Backward(optional) {
			w.merge(outcome{halt: c.halt}, w.rewind(c))
		}
		optional = nil
	}
	result, printed, prunes := undecided, outcome{}, w.prunes()
	for i, l := range links {
		isOr := i > 0 && l.op == syntax.OrStmt
		if isOr {
			settle()
		}
		skipped := i > 0 && result == statusOf(isOr)
		if w.stopped() || skipped && prunes {
			continue
		}
		unsure := i > 0 && result != statusOf(!isOr)
		if isOr && w.capturing && printed.output == "" {
			printed.output = w.stdout.take(start.output)
		}
		if unsure && (isOr || isTest(links[i-1].stmt)) {
			optional = append(optional, w.checkpoint())
		}
		w.guarded = guarded || i < len(links)-1 && (links[i+1].op == syntax.AndStmt || !isNoOp(links[i+1].stmt))
		w.bearing = bearings[i]
		next := w.stmt(l.stmt)
		if prunes = prunes || w.sawFile; commandName(l.stmt) == "echo" && len(l.stmt.Redirs) == 0 {
			next = success
		}
		if !unsure || next == statusOf(isOr) {
			result = next
		} else if !skipped {
			result = undecided
		}
	}
	settle()
	if printed.output != "" {
		printed.halt = w.halt
		w.merge(printed, outcome{halt: w.halt, output: w.stdout.take(start.output)})
	}
	w.guarded = guarded
	return result
}

func commandName(s *syntax.Stmt) string {
	if call, ok := s.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		return call.Args[0].Lit()
	}
	return ""
}

func isTest(s *syntax.Stmt) bool {
	switch s.Cmd.(type) {
	case *syntax.TestClause, *syntax.ArithmCmd:
		return true
	}
	return s.Negated || slices.Contains([]string{"[", "test", "false", "grep", "command", "which", "type"}, commandName(s))
}

func isNoOp(s *syntax.Stmt) bool {
	return slices.Contains([]string{"true", ":", "echo"}, commandName(s))
}
