package recipe

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"intutic-gate/internal/place"
)

type makeVariable struct {
	text string
	// expanded is set when text is the value itself, and fixed when a makefile cannot change it.
	expanded, fixed bool
}

type binding struct {
	name string
	makeVariable
}

func (m *maker) define(name string, v makeVariable) { m.vars[name] = v }

func (m *maker) bind(name string, v makeVariable) { m.scope = append(m.scope, binding{name, v}) }

func (m *maker) variable(name string) (makeVariable, bool) {
	m.spend(len(m.scope))
	for _, b := range slices.Backward(m.scope) {
		if b.name == name {
			return b.makeVariable, true
		}
	}
	if v, defined := m.vars[name]; defined {
		return v, true
	}
	value, set := m.Getenv(name)
	return makeVariable{text: value, expanded: true}, set
}

// assign reads "NAME = value" with any of make's operators.
func (m *maker) assign(line string, store func(string, makeVariable)) {
	at := indexOutside(line, "=")
	if at < 0 {
		return
	}
	head, v := strings.TrimRight(line[:at], ":?+!"), makeVariable{text: strings.TrimSpace(line[at+1:])}
	words := strings.Fields(m.expand(head))
	if len(words) == 0 {
		return
	}
	name, operator := words[len(words)-1], line[len(head):at]
	if slices.Contains(words, "export") {
		m.exported[name] = true
	}
	old, defined := m.variable(name)
	switch {
	case old.fixed && !slices.Contains(words, "override"), operator == "?" && defined:
		return
	case operator == "!":
		v = makeVariable{text: m.output(m.expand(v.text)), expanded: true}
	case strings.HasPrefix(operator, ":"), operator == "+" && defined && old.expanded:
		v = makeVariable{text: m.expand(v.text), expanded: true}
	}
	if operator == "+" && defined && m.spend(len(old.text)) {
		v.text = old.text + " " + v.text
	}
	store(name, v)
}

func (m *maker) value(name string) string {
	v, defined := m.variable(name)
	switch {
	case !defined && len(name) == 2 && strings.ContainsAny(name[:1], "@<^*"):
		if name[1] == 'D' {
			return path.Dir(m.value(name[:1]))
		}
		return path.Base(m.value(name[:1]))
	case !defined:
		r, _ := utf8.DecodeRuneInString(v.text)
		m.unset[r] = hasUnknown(v.text)
		return v.text
	case v.expanded:
		return v.text
	case m.expanding[name]:
		return m.Unknown
	}
	m.expanding[name] = true
	defer delete(m.expanding, name)
	return m.expand(v.text)
}

// tested expands text for a condition, where a variable that nothing sets is empty.
func (m *maker) tested(text string) string { return strings.TrimSpace(m.withoutUnset(m.expand(text))) }

func (m *maker) withoutUnset(text string) string {
	return strings.Map(func(r rune) rune {
		if m.unset[r] {
			return -1
		}
		return r
	}, text)
}

func (m *maker) expand(text string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	if !m.spend(len(text)) || !m.enter() {
		return m.Unknown
	}
	defer m.leave()
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "$")
		if out.WriteString(before); rest == "" {
			return out.String()
		}
		_, size := utf8.DecodeRuneInString(rest)
		value := "$"
		if rest[0] == '(' || rest[0] == '{' {
			if size = closing(rest) + 1; size == 0 {
				return out.String() + m.Unknown
			}
			value = m.reference(rest[1 : size-1])
		} else if rest[0] != '$' {
			value = m.value(rest[:size])
		}
		if !m.spend(len(value)) {
			return m.Unknown
		}
		out.WriteString(value)
		text = rest[size:]
	}
}

// closing finds the bracket that closes the one that text starts with.
func closing(text string) int {
	open, shut, depth := text[0], byte(')'), 0
	if open == '{' {
		shut = '}'
	}
	for i := range len(text) {
		switch text[i] {
		case open:
			depth++
		case shut:
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

// reference expands what stands between the brackets of $(…).
func (m *maker) reference(text string) string {
	if at := indexOutside(text, " \t:"); at >= 0 && text[at] != ':' {
		return m.function(text[:at], strings.TrimLeft(text[at:], " \t"))
	}
	name, change, _ := strings.Cut(m.expand(text), ":")
	from, to, substitutes := strings.Cut(change, "=")
	switch {
	case hasUnknown(name):
		return m.Unknown
	case !substitutes:
		return m.value(name)
	case !strings.Contains(from, "%"):
		from, to = "%"+from, "%"+to
	}
	return m.textFunction("patsubst", from, to, m.value(name))
}

func (m *maker) function(name, text string) string {
	args := append(splitArguments(text, 3), "", "")
	switch name {
	case "shell":
		return m.output(m.expand(text))
	case "eval":
		m.read(m.expand(text))
		return ""
	case "info", "warning", "error":
		return ""
	case "if":
		if m.tested(args[0]) != "" {
			return m.expand(args[1])
		}
		return m.expand(args[2])
	case "or":
		for _, arg := range splitArguments(text, len(text)) {
			if value := m.tested(arg); value != "" {
				return value
			}
		}
		return m.Unknown
	case "foreach":
		return m.each(m.expand(args[1]), func(word string) string {
			return m.expandWith(args[2], binding{strings.TrimSpace(args[0]), makeVariable{text: word, expanded: true}})
		})
	case "call":
		var params []binding
		for i, arg := range splitArguments(text, len(text)) {
			params = append(params, binding{strconv.Itoa(i), makeVariable{text: m.expand(arg), expanded: true}})
		}
		body, _ := m.variable(m.tested(args[0]))
		return m.expandWith(body.text, params...)
	}
	return m.textFunction(name, m.expand(args[0]), m.expand(args[1]), m.expand(args[2]))
}

func (m *maker) expandWith(text string, bindings ...binding) string {
	outer := len(m.scope)
	m.scope = append(m.scope, bindings...)
	text = m.expand(text)
	m.scope = m.scope[:outer]
	return text
}

func (m *maker) each(list string, change func(word string) string) string {
	var words []string
	for word := range strings.FieldsSeq(list) {
		if word = change(word); !m.spend(len(word)) {
			return m.Unknown
		} else if word != "" {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

// textFunction applies one of the functions whose arguments are all expanded first.
func (m *maker) textFunction(name, a, b, c string) string {
	switch name {
	case "strip", "sort":
		return strings.Join(strings.Fields(a), " ")
	case "addprefix":
		return m.each(b, func(word string) string { return a + word })
	case "addsuffix":
		return m.each(b, func(word string) string { return word + a })
	case "findstring", "filter", "filter-out":
		a, b = m.withoutUnset(a), m.withoutUnset(b)
	}
	switch words := strings.Fields(a); {
	case hasUnknown(a + b + c):
	case name == "subst" && m.spend(strings.Count(c, a)*len(b)):
		return strings.ReplaceAll(c, a, b)
	case name == "patsubst":
		return m.each(c, func(word string) string {
			if stem, fits := matchStem(strings.TrimSpace(a), word); fits {
				return strings.Replace(b, "%", stem, 1)
			}
			return word
		})
	case name == "filter" || name == "filter-out":
		return m.each(b, func(word string) string {
			m.spend(len(a))
			if slices.ContainsFunc(words, func(pattern string) bool { _, fits := matchStem(pattern, word); return fits }) == (name == "filter") {
				return word
			}
			return ""
		})
	case name == "findstring" && strings.Contains(b, a):
		return a
	case name == "findstring", len(words) == 0:
		return ""
	case name == "firstword":
		return words[0]
	case name == "lastword":
		return words[len(words)-1]
	default:
		return m.each(a, func(word string) string { return m.pathFunction(name, word) })
	}
	return m.Unknown
}

func (m *maker) pathFunction(name, file string) string {
	dir, base := path.Split(file)
	switch name {
	case "dir":
		return path.Clean(dir) + "/"
	case "notdir":
		return base
	case "basename":
		return strings.TrimSuffix(file, path.Ext(file))
	case "abspath", "realpath":
		return place.Join(m.Dir, file)
	case "wildcard":
		return strings.Join(m.wildcard(file), " ")
	}
	return m.Unknown
}

func (m *maker) wildcard(pattern string) []string {
	const listing = 4 << 10 // what a look at the disk costs, in bytes of text
	if !m.spend(listing) {
		return nil
	}
	files := slices.DeleteFunc(m.Disk.Glob(place.Join(m.Dir, pattern)), func(file string) bool { return !m.Disk.Exists(file) })
	for i, file := range files {
		if !place.IsAbs(pattern) {
			files[i] = strings.TrimPrefix(file, m.Dir+"/")
		}
	}
	return files
}
