package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// quoting is the context that a part of a word stands in.
type quoting int

const (
	unquoted quoting = iota
	// unsplit is unquoted text that is neither split nor globbed, as in an assignment.
	unsplit
	doubleQuoted
	hereDocument
)

// A fieldList collects the fields that words expand to.
type fieldList struct {
	fields  []string
	current strings.Builder
	// open is set once the current field exists, even if it is empty.
	open bool
}

func (f *fieldList) add(text string) {
	f.current.WriteString(text)
	f.open = true
}

func (f *fieldList) end() {
	if f.open {
		f.fields = append(f.fields, f.current.String())
	}
	f.current.Reset()
	f.open = false
}

// words expands a command's words into its arguments.
func (w *walker) words(words []*syntax.Word) []string {
	list := fieldList{fields: make([]string, 0, len(words))}
	for _, word := range words {
		if text := word.Lit(); text != "" && !strings.ContainsAny(text, `\~{*?[`) {
			list.fields = append(list.fields, text)
			continue
		}
		for _, variant := range w.braces(word) {
			w.parts(&list, variant.Parts, unquoted)
			list.end()
		}
	}
	if w.fields += len(list.fields); w.fields > maxFields {
		w.tooComplex("it expands to over %d words", maxFields)
	}
	return list.fields
}

// text expands a word that stays one piece of text.
func (w *walker) text(word *syntax.Word) string { return w.joined(word, unsplit) }

func (w *walker) joined(word *syntax.Word, q quoting) string {
	if word == nil {
		return ""
	}
	var list fieldList
	w.parts(&list, word.Parts, q)
	list.end()
	return strings.Join(list.fields, " ")
}

func (w *walker) braces(word *syntax.Word) []*syntax.Word {
	hasBrace := slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
		lit, ok := part.(*syntax.Lit)
		return ok && strings.Contains(lit.Value, "{")
	})
	split := &syntax.Word{Parts: word.Parts}
	if !hasBrace || !syntax.SplitBraces(split) {
		return []*syntax.Word{word}
	}
	for _, part := range split.Parts {
		// The ends of a long run of numbers say all there is to say about it.
		if brace, ok := part.(*syntax.BraceExp); ok && brace.Sequence && isLongRun(brace) {
			brace.Sequence, brace.Elems = false, brace.Elems[:2]
		}
	}
	var variants []*syntax.Word
	for variant, err := range expand.BracesSeq(nil, split) {
		if err != nil {
			w.tooComplex("its braces expand to too many words")
		}
		if w.err != nil || !w.spend(len(variant.Parts)*16) {
			return nil
		}
		variants = append(variants, variant)
	}
	return variants
}

func isLongRun(brace *syntax.BraceExp) bool {
	const longRun = 16
	from, _ := strconv.Atoi(brace.Elems[0].Lit())
	to, _ := strconv.Atoi(brace.Elems[1].Lit())
	return to-from > longRun || from-to > longRun
}

func (w *walker) parts(list *fieldList, parts []syntax.WordPart, q quoting) {
	for i, part := range parts {
		if w.err != nil {
			return
		}
		switch part := part.(type) {
		case *syntax.Lit:
			text := part.Value
			if i == 0 && q <= unsplit {
				text = w.tilde(list, text, len(parts) == 1)
			}
			if w.spend(len(text)) && text != "" {
				list.add(unescape(text, q))
			}
		case *syntax.SglQuoted:
			w.singleQuoted(list, part, q)
		case *syntax.DblQuoted:
			list.open = list.open || len(part.Parts) == 0
			w.parts(list, part.Parts, doubleQuoted)
		case *syntax.ParamExp:
			w.parameter(list, part, q)
		case *syntax.CmdSubst:
			w.addValue(list, strings.TrimRight(w.substitute(part.Stmts), "\n"), q)
		case *syntax.ProcSubst:
			list.add(w.processSubstitution(part))
		case *syntax.ExtGlob:
			if part.Op == syntax.GlobExcept {
				list.add(anyText)
			} else {
				list.add(w.opaque())
			}
		default:
			w.nested(part)
			list.add(w.opaque())
		}
	}
}

func (w *walker) singleQuoted(list *fieldList, part *syntax.SglQuoted, q quoting) {
	text := part.Value
	if part.Dollar {
		text, _ = expand.Literal(nil, &syntax.Word{Parts: []syntax.WordPart{part}}) // a quoted string cannot fail
		text = strings.ToValidUTF8(text, "\uFFFD")
		if !HasUnknown(part.Value) {
			text = plainText(text)
		}
	}
	if q >= doubleQuoted && !part.Dollar {
		text = "'" + text + "'"
	}
	if w.spend(len(text)) {
		list.add(text)
	}
}

// tilde expands a leading ~, also after NAME=, and returns the rest of text.
func (w *walker) tilde(list *fieldList, text string, wholeWord bool) string {
	before, rest, found := strings.Cut(text, "~")
	name, assigns := strings.CutSuffix(before, "=")
	user, _, slash := strings.Cut(rest, "/")
	if !found || before != "" && (!assigns || !syntax.ValidName(name)) || !slash && !wholeWord {
		return text
	}
	home := w.value("HOME")
	switch {
	case user == "" || user == path.Base(home):
	case user == "+":
		home = w.dir()
	case user == "-":
		home = w.value("OLDPWD")
	case user == "root":
		home = "/root"
	case syntax.ValidName(strings.ReplaceAll(user, "-", "_")):
		home = "/home/" + user
	default:
		return text
	}
	list.add(before + home)
	return rest[len(user):]
}

// unescape removes the backslashes of literal text, and marks its wildcards.
func unescape(text string, q quoting) string {
	literal := func(piece string) string {
		if q == unquoted {
			return mark(piece)
		}
		return piece
	}
	if !strings.Contains(text, `\`) {
		return literal(text)
	}
	var out strings.Builder
	for {
		before, after, _ := strings.Cut(text, `\`)
		if after == "" {
			return out.String() + literal(text)
		}
		out.WriteString(literal(before))
		special := strings.IndexByte("$`\\\n", after[0]) >= 0 || after[0] == '"' && q == doubleQuoted
		if q >= doubleQuoted && !special {
			out.WriteByte('\\')
		}
		if after[0] != '\n' {
			out.WriteByte(after[0])
		}
		text = after[1:]
	}
}

// addValue adds the result of an expansion, split and globbed if it is unquoted.
func (w *walker) addValue(list *fieldList, value string, q quoting) {
	if !w.spend(len(value)) {
		return
	}
	if q != unquoted {
		list.add(value)
		return
	}
	separators := w.separators()
	for value != "" {
		end := strings.IndexAny(value, separators)
		if end < 0 {
			list.add(mark(value))
			return
		}
		if end > 0 {
			list.add(mark(value[:end]))
		}
		list.end()
		if w.fields++; w.fields > maxFields {
			w.tooComplex("it expands to over %d words", maxFields)
			return
		}
		value = value[end+1:]
	}
}

func (w *walker) separators() string {
	if ifs, set := w.lookup("IFS"); set && len(ifs) == 1 && !HasUnknown(ifs[0]) {
		return ifs[0]
	}
	return " \t\n"
}

// substitute returns what the statements would print.
func (w *walker) substitute(stmts []*syntax.Stmt) string {
	out := new(output)
	w.subshell(func() {
		w.stdout, w.capturing, w.redirects = out, true, nil
		// $(<file) is the file's content.
		if len(stmts) == 1 && stmts[0].Cmd == nil && len(stmts[0].Redirs) == 1 {
			cat := &syntax.CallExpr{Args: []*syntax.Word{{Parts: []syntax.WordPart{&syntax.Lit{Value: "cat"}}}}}
			stmts = []*syntax.Stmt{{Cmd: cat, Redirs: stmts[0].Redirs}}
		}
		w.list(stmts)
	})
	return string(out.text)
}

// processSubstitution returns the name of a file that holds what the statements print.
func (w *walker) processSubstitution(subst *syntax.ProcSubst) string {
	w.shells++
	name := "/dev/fd/" + strconv.Itoa(63+w.shells)
	if subst.Op != syntax.CmdOut {
		text := w.substitute(subst.Stmts)
		w.create(name).write(text)
		return name
	}
	// The reader starts before its input is known, so it is walked when that is written.
	outer := w.frame
	w.create(name).reader = func(text string) {
		w.subshell(func() {
			w.stdin, w.stdout, w.capturing, w.redirects = &input{text: text}, outer.stdout, outer.capturing, nil
			w.list(subst.Stmts)
		})
	}
	w.create(name).reader("")
	return name
}
