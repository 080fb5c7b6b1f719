package powershell

import (
	"slices"
	"strings"
)

// A piece is a part of a word: literal text, or something to expand.
type piece struct {
	kind pieceKind
	text string
}

type pieceKind int

const (
	literalPiece pieceKind = iota
	// A variablePiece has the name that the variable has in bash.
	variablePiece
	// An outputPiece has the bash code whose output it is.
	outputPiece
)

// A word is one string. No two literal pieces of it are neighbours, unless + joined them.
type word []piece

// A value is a list of strings. The zero value is $null.
type value struct {
	words []word
	// block is set for a script block, whose one word is its output.
	block bool
	// keys are those of a hash table, one a word.
	keys []string
	// separator is what the value has just been split at.
	separator string
}

func single(w word) value        { return value{words: []word{w}} }
func literal(text string) value  { return single(word{{literalPiece, text}}) }
func variable(name string) value { return single(word{{variablePiece, name}}) }
func output(code string) value   { return single(word{{outputPiece, code}}) }

// only returns the text of a value that is one piece of the given kind.
func (v value) only(kind pieceKind) (string, bool) {
	if len(v.words) != 1 || len(v.words[0]) != 1 || v.words[0][0].kind != kind {
		return "", false
	}
	return v.words[0][0].text, true
}

// text returns a literal's text, and "" for any other value.
func (v value) text() string {
	text, _ := v.only(literalPiece)
	return text
}

func (v value) isNull() bool { return len(v.words) == 0 }

// plus joins two strings, or else two lists.
func (v value) plus(other value) value {
	if len(v.words) == 1 && len(other.words) == 1 {
		return single(append(v.words[0], other.words[0]...))
	}
	return value{words: append(v.words, other.words...)}
}

// printed returns the code that writes the value to its output.
func (v value) printed() string {
	code, isOutput := v.only(outputPiece)
	switch {
	case v.block && isOutput:
		return "( " + code + "\n)"
	case isOutput:
		return code
	case v.isNull():
		return ":"
	}
	return `printf '%s\n' ` + v.render(word.item)
}

// tested returns the code that succeeds if the value is true.
func (v value) tested() string {
	if code, isOutput := v.only(outputPiece); isOutput {
		return discard(code)
	}
	return "test " + v.args() + " -is true"
}

// args returns the value as a program's arguments.
func (v value) args() string { return v.render(word.quoted) }

// arg returns the value as exactly one argument.
func (v value) arg() string {
	if v.isNull() {
		return "''"
	}
	return v.joined(" ").quoted()
}

// paths returns the value as the paths that a cmdlet takes it for.
func (v value) paths() string {
	return v.render(func(w word) string { return w.slashed().withHome().listed() })
}

func (v value) render(as func(word) string) string {
	rendered := make([]string, len(v.words))
	for i, w := range v.words {
		rendered[i] = as(w)
	}
	return strings.Join(rendered, " ")
}

func (v value) joined(separator string) word {
	var all word
	for i, w := range v.words {
		if i > 0 {
			all = append(all, piece{literalPiece, separator})
		}
		all = append(all, w...)
	}
	return all
}

func (w word) quoted() string { return w.spelled(quote) }

// listed has the word's wildcards active, and a command's output split into lines.
func (w word) listed() string {
	if len(w) == 1 && w[0].kind == outputPiece {
		return "$( " + w[0].text + "\n)"
	}
	return w.spelled(quoteAroundWildcards)
}

// item is for a string whose use is not known yet. One that may be a path keeps its wildcards.
func (w word) item() string {
	if w.mayBePath() {
		return w.withHome().listed()
	}
	return w.quoted()
}

func (w word) spelled(quoteLiteral func(string) string) string {
	if len(w) == 0 {
		return "''"
	}
	var out strings.Builder
	for _, part := range w {
		switch {
		case part.kind == literalPiece:
			out.WriteString(quoteLiteral(part.text))
		case part.kind == outputPiece:
			out.WriteString(`"$( ` + part.text + "\n)\"")
		case len(w) == 1:
			out.WriteString(`"${` + part.text + `[@]}"`)
		default:
			out.WriteString(`"${` + part.text + `[*]}"`)
		}
	}
	return out.String()
}

// quote drops what is left of a character that was cut in two, which bash's parser would refuse.
func quote(text string) string {
	return "'" + strings.ReplaceAll(strings.ToValidUTF8(text, ""), "'", `'\''`) + "'"
}

func quoteAroundWildcards(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(quote(text), "*", "'*'"), "?", "'?'")
}

// mayBePath reports whether the word starts as a path does, or has no blank in it.
func (w word) mayBePath() bool {
	if len(w) == 0 || w[0].kind != literalPiece {
		return !slices.ContainsFunc(w, func(part piece) bool { return part.kind == literalPiece && strings.Contains(part.text, "\n") })
	}
	start := w[0].text
	hasDrive := len(start) > 2 && isLetter(start[0]) && start[1] == ':' && among(start[2], `\/`)
	if rest := strings.TrimLeft(start, ".~"); hasDrive || rest != start && rest != "" && among(rest[0], `\/`) {
		return true
	}
	// A psql command or a regular expression may start with a backslash too.
	return (!strings.HasPrefix(start, `\`) || strings.Trim(start, `\*`) == "") &&
		!slices.ContainsFunc(w, func(part piece) bool { return part.kind == literalPiece && strings.ContainsAny(part.text, " \n\"") })
}

func (w word) hasBackslash() bool {
	return slices.ContainsFunc(w, func(part piece) bool { return part.kind == literalPiece && strings.Contains(part.text, `\`) })
}

// slashed returns a path with forward slashes, and its drive in upper case.
func (w word) slashed() word {
	w = slices.Clone(w)
	for i, part := range w {
		if part.kind != literalPiece {
			continue
		}
		text := strings.ReplaceAll(strings.TrimPrefix(part.text, `\\?\`), `\`, "/")
		if i == 0 && len(text) > 2 && text[1:3] == ":/" {
			text = strings.ToUpper(text[:1]) + text[1:]
		}
		w[i].text = text
	}
	return w
}

func (w word) withHome() word {
	if len(w) == 0 || w[0].kind != literalPiece || w[0].text != "~" && !strings.HasPrefix(w[0].text, "~/") {
		return w
	}
	return append(word{{variablePiece, "HOME"}, {literalPiece, w[0].text[1:]}}, w[1:]...)
}

// A wordBuilder collects a word's pieces.
type wordBuilder struct {
	done word
	text strings.Builder
}

func (b *wordBuilder) add(w word) {
	for _, part := range w {
		if part.kind == literalPiece {
			b.text.WriteString(part.text)
		} else {
			b.done = append(b.word(), part)
		}
	}
}

func (b *wordBuilder) word() word {
	if b.text.Len() > 0 {
		b.done = append(b.done, piece{literalPiece, b.text.String()})
		b.text.Reset()
	}
	return b.done
}

func group(code string) string   { return "{ " + code + "\n}" }
func discard(code string) string { return group(code) + " >/dev/null" }

// optional is for code that may or may not run.
func optional(code string) string { return "if ((1)); then " + code + "\nfi" }

// line joins the words of a command, leaving out the empty ones.
func line(words ...string) string {
	return strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "" }), " ")
}

// when returns text if the condition holds.
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
