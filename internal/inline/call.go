package inline

import (
	"slices"
	"strconv"
)

// A call is the receiver and arguments of a function or method.
type call struct {
	self   value
	root   token  // the name that the expression starts with
	target string // the variable that Perl's open assigns to
	args   []value
}

// arg returns the argument with one of the given names, or else the i-th.
func (c call) arg(i int, names string) value {
	if v, ok := c.option(names); ok {
		return v
	}
	if i < len(c.args) && c.args[i].key == "" {
		return c.args[i]
	}
	return value{}
}

// positional returns the arguments that have no name.
func (c call) positional() []value {
	return slices.DeleteFunc(slices.Clone(c.args), func(v value) bool { return v.key != "" })
}

// option finds a named argument, or a field of an options object.
func (c call) option(names string) (value, bool) {
	for i := 0; i < min(len(c.args), 16) && names != ""; i++ {
		for _, v := range pick(c.args[i].key == "", c.args[i].items, c.args[i:i+1]) {
			if hasWord(names, v.key) {
				v.key = ""
				return v, true
			}
		}
	}
	return value{}, false
}

func (c call) flag(names string) bool {
	v, ok := c.option(names)
	return ok && !hasWord("false False FALSE F None 0", v.text)
}

func (c call) callback() *function {
	for _, v := range c.args {
		if v.kind == lambda {
			return v.fn
		}
	}
	return nil
}

// called calls v if it is a function that its language calls without parentheses.
func (r *reader) called(v value, t token) value {
	if (v.kind == name || v.kind == lambda) && r.isBareCall(t) {
		return r.apply(v, r.arguments(call{root: t}))
	}
	return v
}

func (r *reader) isBareCall(t token) bool {
	if r.lang == PHP {
		return t.among("echo print include require include_once require_once")
	}
	if r.lang == Lua || r.lang == AppleScript {
		return r.lang == Lua && r.peek(0).kind == tString && !r.peek(0).newline || t.is("doShellScript")
	}
	c := byteAt(t.text, 0)
	return r.lang.bareCalls() && isWord(c) && !isUpper(c) && !r.peek(0).is("::") && !t.among("true false nil self")
}

func (r *reader) startsArgument() bool {
	t := r.peek(0)
	switch {
	case t.kind == tEnd || t.kind == tClose || t.newline:
		return false
	case t.kind == tName:
		return !t.among("if unless while until for foreach or and then else rescue eq ne in") && !t.is(pick(r.lang == Ruby, "do", "x"))
	case t.kind == tOpen:
		return t.spaced && t.text != "{"
	}
	return t.kind != tOperator || t.spaced && !r.peek(1).spaced && t.among("* ! \\ & -")
}

// tagged reports whether a template literal follows, as the argument of a tag.
func (r *reader) tagged() bool { return r.lang == JavaScript && r.peek(0).quoting == double }

// arguments reads a call's arguments and block into c.
func (r *reader) arguments(c call) call {
	if r.tagged() {
		c.args = []value{r.expand(r.take(1)[0])}
		return c
	}
	parens := r.peek(0).is("(") && !r.peek(0).newline && (r.lang != PHP || !c.root.among("echo print"))
	if parens {
		content := r.inside()
		after := r.toks
		r.toks = content
		c = r.perlPrefix(c)
		items, _ := r.items()
		c.args, r.toks = append(c.args, items...), after
	} else {
		c = r.perlPrefix(c)
		for more := r.startsArgument() || r.peek(0).is("("); more; more = r.accept(",") {
			c.args = r.item(c.args)
		}
	}
	if r.lang == Ruby && (r.peek(0).is("{") || r.peek(0).is("do")) {
		c.args = append(c.args, r.block())
	}
	return c
}

// perlPrefix reads what Perl puts before a call's arguments: a block or a handle.
func (r *reader) perlPrefix(c call) call {
	t := r.peek(0)
	switch {
	case r.lang != Perl:
	case t.is("{") && c.root.among("map grep sort eval do"):
		c.args = append(c.args, r.block())
	case c.root.among("print printf say") && t.kind == tName && r.vars[t.text].kind == handle && !r.peek(1).is("->"), t.among("STDOUT STDERR") && !r.peek(1).is(","):
		c.self = r.vars[r.take(1)[0].text]
	case c.root.among("open opendir"):
		r.accept("my")
		c.target = r.peek(0).text
		r.skip(2)
	}
	return c
}

// postfix evaluates the member accesses, calls and subscripts that follow v.
func (r *reader) postfix(v value, root token) value {
	for {
		t := r.peek(0)
		switch {
		case t.kind == tOperator && (t.text == "." && !r.lang.sigils() || t.text == "->" && r.lang.sigils() || t.text == "::" || t.text == "?." || t.text == "&."):
			if r.skip(1); r.peek(0).kind == tName {
				v = r.access(v, root, r.take(1)[0])
			}
		case t.newline:
			return v
		case t.is("("), r.tagged():
			v = r.apply(v, r.arguments(call{root: root}))
		case t.is("["), t.is("{") && r.lang == Perl && !t.spaced:
			v = r.subscript(v, r.inside())
		default:
			return v
		}
	}
}

func (r *reader) access(v value, root, field token) value {
	if !r.peek(0).is("(") && !r.tagged() && !r.isBareCall(field) || r.peek(0).is("=") {
		return r.member(v, field.text)
	}
	if r.deletesAll(field) {
		r.wipe("all().delete", call{})
	}
	if v.kind == name {
		member := r.member(v, field.text)
		if member.kind != name && member.kind != lambda && !r.peek(0).is("(") {
			return member
		}
		if member.kind == lambda || r.lookup(member.text) != none {
			return r.apply(member, r.arguments(call{root: field}))
		}
	}
	return r.method(r.arguments(call{self: v, root: root}), field.text)
}

func (r *reader) subscript(v value, content []token) value {
	if len(content) == 1 && content[0].kind == tName && r.lang.sigils() && isWord(content[0].text[0]) {
		return r.member(v, content[0].text)
	}
	if colon, ok := seek(content, ":"); ok && r.lang == Python {
		if from, err := strconv.Atoi(dotted(content[:colon])); err == nil && colon == len(content)-1 && from >= 0 && from <= len(v.items) {
			return listOf(v.items[from:]...)
		}
		return value{taint: v.taint}
	}
	key := r.within(content, r.statements)
	if v.kind == name && r.lang == Ruby && r.lookup(v.text+".[]") == glob {
		return r.compute(glob, call{args: []value{key}})
	}
	if v.kind == environ {
		return r.getenv(key, value{})
	}
	if r.known(key) && !tokenAt(content, 0).is("-") {
		return r.member(v, key.text)
	}
	return value{taint: v.taint}
}
