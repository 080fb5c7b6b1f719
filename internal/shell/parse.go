package shell

import (
	"errors"
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A SyntaxError is shell code that does not parse.
type SyntaxError struct {
	Line, Column uint
	Text         string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Text)
}

// runCode interprets code in the current shell.
func (w *walker) runCode(code string) {
	if w.parsed += len(code); w.parsed > maxParsed {
		w.tooComplex("its nested shells read over %d bytes of code", maxParsed)
	}
	if w.err != nil {
		return
	}
	stmts, err := parse(code, syntax.LangBash)
	if err != nil && !tooDeep(err) {
		// Agents on macOS run in zsh, whose extensions bash does not parse.
		if inZsh, zshErr := parse(code, syntax.LangZsh); zshErr == nil {
			stmts, err = inZsh, nil
		}
	}
	// A shell runs what stands before a syntax error.
	w.list(stmts)
	switch {
	case err == nil || w.err != nil:
	case tooDeep(err):
		w.tooComplex("it nests or chains too deeply to parse")
	case !w.lenient:
		w.err = w.syntaxError(err)
	}
}

func parse(code string, language syntax.LangVariant) ([]*syntax.Stmt, error) {
	var stmts []*syntax.Stmt
	for stmt, err := range syntax.NewParser(syntax.Variant(language)).StmtsSeq(strings.NewReader(code)) {
		if err != nil {
			return stmts, err
		}
		stmts = append(stmts, stmt)
	}
	return stmts, nil
}

// tooDeep reports whether the parser stopped at its own bound on nesting, which
// it checks before it recurses.
func tooDeep(err error) bool {
	parseErr, ok := errors.AsType[syntax.ParseError](err)
	return ok && strings.HasPrefix(parseErr.Text, "nesting is deeper than")
}

func (w *walker) syntaxError(err error) error {
	if parseErr, ok := errors.AsType[syntax.ParseError](err); ok {
		return &SyntaxError{Line: parseErr.Pos.Line(), Column: parseErr.Pos.Col(), Text: w.script.Show(parseErr.Text)}
	}
	langErr, _ := errors.AsType[syntax.LangError](err)
	return &SyntaxError{Line: langErr.Pos.Line(), Column: langErr.Pos.Col(), Text: "not valid in bash: " + langErr.Feature}
}

// Quote returns word as a shell would need it written.
func Quote(word string) string {
	if word != "" && !strings.ContainsAny(word, " \t\r\n'\"\\$`;&|<>(){}#~*?[") {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// WithArgs appends quoted words to a piece of code.
func WithArgs(code string, args []string) string {
	var line strings.Builder
	line.WriteString(code)
	for _, arg := range args {
		line.WriteString(" " + Quote(arg))
	}
	return line.String()
}

// Join returns the command line that runs exactly these words.
func Join(words []string) string {
	name := Quote(words[0])
	if name == words[0] && (syntax.IsKeyword(name) || strings.Contains(name, "=")) {
		name = "'" + name + "'"
	}
	return WithArgs(name, words[1:])
}
