package inline

import (
	"slices"
	"strings"
)

// A script with several commands runs only the one that its arguments name. The
// functions here find the others. In any doubt, code counts as running.

// isAbsent reports whether literal is a word that the script's arguments, which subject is one of, cannot be.
func (r *reader) isAbsent(subject, literal value) bool {
	if !subject.argument || !r.argumentsKnown {
		return false
	}
	return !slices.ContainsFunc(literal.elements(), func(v value) bool {
		return !r.known(v) || v.argument || v.text == "" || isDigit(v.text[0]) || r.defaults[v.text] || !r.spend(r.argumentBytes/16) ||
			slices.ContainsFunc(r.Args, func(arg string) bool { return strings.Contains(strings.ToLower(arg), strings.ToLower(v.text)) })
	})
}

// areKnown reports whether there are arguments, and the caller has put no stand-in among them.
func areKnown(args []string, unknown string) bool {
	const firstStandIn = 0x100000
	return len(args) > 0 && !slices.ContainsFunc(args, func(arg string) bool {
		return unknown != "" && strings.Contains(arg, unknown) || strings.ContainsFunc(arg, func(c rune) bool { return c >= firstStandIn })
	})
}

func asArguments(v value) value {
	for i := range v.items {
		v.items[i].argument = true
	}
	return v
}

// parsesArguments follows argparse, whose results are arguments unless they are defaults.
func (r *reader) parsesArguments(method string, c call) bool {
	if hasWord("add_argument set_defaults", method) {
		for _, v := range c.args {
			if method == "set_defaults" && v.kind != lambda || hasWord("default const", v.key) {
				r.defaults[v.text] = true
				r.argumentsKnown = r.argumentsKnown && (r.known(v) || v.kind == name && hasWord("None True False", v.text))
			}
		}
	}
	return method == "parse_args" && len(c.args) == 0
}

// cases evaluates a switch or match on an argument, without the cases that it cannot take.
func (r *reader) cases(keyword token) bool {
	at, found := seek(r.toks, pick(r.lang == Python, ":", "{"))
	if !found || at < 2 || !keyword.is(pick(r.lang == Python, "match", "switch")) || !r.peek(at+1).is("case") {
		return false
	}
	subject := r.within(r.take(at)[1:], r.expression)
	body := r.body(keyword)
	for fallsIn := false; len(body) > 0; {
		end := int(body[0].span) + 1
		for end < len(body) && (!body[end].among("case default") || r.lang == Python && body[end].indent != body[0].indent) {
			end += int(body[end].span) + 1
		}
		arm := body[:min(end, len(body))]
		if body = body[len(arm):]; !fallsIn && tokenAt(arm, 1).kind == tString && tokenAt(arm, 2).is(":") && r.isAbsent(subject, r.expand(arm[1])) {
			r.mark(arm, unreached)
			continue
		}
		r.within(arm, r.statements)
		fallsIn = r.lang != Python && !leaves(arm)
	}
	return true
}

// leaves reports whether a case ends in a break or return that no condition guards.
func leaves(arm []token) bool {
	for len(arm) > 0 && arm[len(arm)-1].among("; }") {
		arm = arm[:len(arm)-1]
	}
	return tokenAt(arm, len(arm)-1).among("break return") && !slices.ContainsFunc(arm, func(t token) bool { return t.is("if") })
}

// A reach says what is known of whether a function runs, though nothing is seen to call it.
type reach uint8

const (
	unreached reach = iota + 1 // only code that does not run names it
	chosen                     // an argument names it, or a function that is chosen does
)

// mark gives a reach to the functions that code names, and those that they name.
func (r *reader) mark(code []token, to reach) {
	for pending := [][]token{code}; len(pending) > 0; pending = pending[1:] {
		for _, t := range pending[0] {
			if fn := r.vars[t.text].fn; t.kind == tName && fn != nil && fn.reach < to {
				fn.reach, pending = to, append(pending, fn.body)
			}
		}
	}
}

// chooseCommands handles dispatch by name, as with click or a table of functions:
// where an argument names a function, the script's other commands do not run.
func (r *reader) chooseCommands() {
	if !r.argumentsKnown || len(r.Args) > maxItems {
		return
	}
	words := make([]string, len(r.Args))
	for i, arg := range r.Args {
		words[i] = strings.ReplaceAll(arg, "-", "_")
	}
	isFirst := func(fn *function) bool {
		return fn.title != "" && strings.TrimPrefix(strings.TrimPrefix(fn.title, "cmd_"), "do_") == words[0]
	}
	at := slices.IndexFunc(r.pending, isFirst)
	// A function that others call is a helper, which only happens to have the command's name.
	if at < 0 || slices.ContainsFunc(r.pending, func(fn *function) bool { return fn.calls(r.pending[at].title) }) {
		return
	}
	for _, fn := range r.pending {
		switch {
		case fn.title == "", isField(fn.title), slices.ContainsFunc(words, func(word string) bool { return strings.Contains(fn.title, word) }):
			fn.reach = chosen
			r.mark(fn.body, chosen)
		case hasWord("main cli app", fn.title): // a group of commands runs before each of them
			fn.reach = chosen
		case fn.reach != chosen:
			fn.reach = unreached
		}
	}
}

func (fn *function) calls(title string) bool {
	for i, t := range fn.body {
		if t.is(title) && tokenAt(fn.body, i+1).is("(") && !tokenAt(fn.body, i-1).is(".") {
			return true
		}
	}
	return false
}
