package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (w *walker) assign(a *syntax.Assign) {
	if a.Name == nil {
		return
	}
	name := a.Name.Value
	var old []string
	if a.Append || a.Index != nil {
		old = slices.Clone(w.elements(name))
		w.spend(16 * len(old))
	}
	if a.Array != nil {
		for _, element := range a.Array.Elems {
			if element.Value != nil {
				old = append(old, w.words([]*syntax.Word{element.Value})...)
			}
		}
		w.set(name, old...)
		return
	}
	value := w.text(a.Value)
	if w.file != nil && !w.file.Written && w.opts.Hidden(name) && !HasUnknown(value) {
		value = w.inherited(name)
	}
	position, known := 0, true
	if a.Index != nil {
		position, known = w.number(a.Index)
	}
	switch {
	case !known || position < 0 || position >= len(old):
		old = append(old, value)
	case a.Append && w.spend(len(old[position])):
		old[position] += value
	default:
		old[position] = value
	}
	w.set(name, old...)
}

// declare handles export, local, declare, readonly and typeset.
func (w *walker) declare(clause *syntax.DeclClause) {
	variant := clause.Variant.Value
	args, exports := []string{variant}, variant == "export"
	for _, a := range clause.Args {
		if a.Name != nil {
			w.declareName(variant, a.Name.Value, exports, !a.Naked, func() { w.assign(a) })
			args = append(args, a.Name.Value)
			if !a.Naked {
				args[len(args)-1] += "=" + w.value(a.Name.Value)
			}
			continue
		}
		for _, word := range w.words([]*syntax.Word{a.Value}) {
			args = append(args, word)
			exports = exports || strings.HasPrefix(word, "-") && strings.Contains(word, "x")
			if name, value, assigns := strings.Cut(word, "="); syntax.ValidName(name) {
				w.declareName(variant, name, exports, assigns, func() { w.set(name, value) })
			}
		}
	}
	p := w.emit(args)
	if p.PrintsKnown = len(args) > 1 && args[1] != "-p" && args[len(args)-1] != "-x"; !p.PrintsKnown {
		w.print(p)
	}
}

func (w *walker) declareName(variant, name string, exports, assigns bool, assign func()) {
	isLocal := w.locals != nil && variant != "export" && variant != "readonly"
	if isLocal {
		*w.locals = append(*w.locals, change{name, w.vars[name]})
	}
	if assigns {
		assign()
	} else if isLocal {
		w.set(name)
	}
	if exports {
		w.export(name, w.value(name))
	}
}

// read assigns the next line of the input to the names.
func (w *walker) read(names []string, array string) status {
	if len(names) == 0 {
		names = []string{"REPLY"}
	}
	line, rest, _ := strings.Cut(w.stdin.text, "\n")
	result := statusOf(w.stdin.text != "")
	if result == failure {
		line = w.opaque()
		if !w.stdin.read {
			result = undecided // a person, or something outside the line, supplies it
		}
	}
	w.stdin.text, w.stdin.read = rest, true
	separators := w.separators()
	isSeparator := func(r rune) bool { return strings.ContainsRune(separators, r) }
	if array != "" {
		w.set(array, strings.FieldsFunc(line, isSeparator)...)
		return result
	}
	whole := line
	for i, name := range names {
		line = strings.TrimFunc(line, isSeparator)
		field := line
		if end := strings.IndexFunc(line, isSeparator); end >= 0 && i < len(names)-1 {
			field = line[:end]
		}
		if line = line[len(field):]; field == "" && HasUnknown(whole) {
			field = w.derived("$"+name, whole)
		}
		if syntax.ValidName(name) {
			w.set(name, w.nonEmpty(field))
		}
	}
	return result
}
