// Package powershell rewrites PowerShell and cmd.exe code as bash that has the
// same effects, so that one interpreter judges them all. The result is only ever
// read, never run: it keeps which programs start, with which paths, and where
// their output goes, and drops the rest.
//
// Any text is accepted. What cannot be understood is passed over, and reading
// goes on with what follows.
package powershell

import (
	"errors"
	"strings"
)

// Evidence says how much of a text makes sense only as PowerShell.
type Evidence int

const (
	// None is for plain commands, which a POSIX shell reads in the same way.
	None Evidence = iota
	// Hint is for what is unusual in a POSIX shell, such as a backslash in a path.
	Hint
	// Sure is for a cmdlet, or PowerShell's own syntax.
	Sure
)

// ErrTooComplex is the only error. It is for code past the bounds on nesting and work.
var ErrTooComplex = errors.New("its PowerShell or cmd code nests or chains too deeply")

const (
	maxDepth = 64
	// maxCopied bounds the bytes of output built, which nesting copies once a level.
	maxCopied = 32 << 20
)

// preamble makes an unquoted substitution a list of lines, as a pipeline's output is.
const preamble = "IFS=$'\\n'\n"

// Written is the variable in which a translation keeps the command that it is at, as that was written.
const Written = "__command_as_written"

// recalling returns the code that sets [Written]. A long command is left out
// whole, since half a credential would not be redacted.
func recalling(command string) string {
	const longest = 400
	if len(command) > longest {
		command = ""
	}
	return Written + "=" + quote(strings.Join(strings.Fields(command), " ")) + "\n"
}

// Translate returns PowerShell code as bash. args are those of a script.
func Translate(code string, args []string) (string, Evidence, error) {
	// PowerShell takes typographic dashes and quotes for the plain ones.
	plain := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\uFEFF", "", "\x00", "", "\u00A0", " ",
		"–", "-", "—", "-", "―", "-", "‘", "'", "’", "'", "‚", "'", "‛", "'", "“", `"`, "”", `"`, "„", `"`)
	p := &parser{
		scanner:   scanner{text: plain.Replace(code)},
		functions: map[string][]string{}, tables: map[string][]string{}, switches: map[string]bool{}, meanings: map[string]string{},
	}
	for _, arg := range args {
		p.scriptArgs = append(p.scriptArgs, plainArgument(arg))
	}
	bash := p.statements(0)
	if p.tooComplex {
		return "", p.evidence, ErrTooComplex
	}
	return preamble + bash, p.evidence, nil
}

// A parser reads PowerShell and writes bash as it goes.
type parser struct {
	scanner
	evidence   Evidence
	scriptArgs []argument
	// functions holds the parameters of each function, and tables the keys of each hash table.
	functions, tables map[string][]string
	switches          map[string]bool
	// meanings holds the command that an alias stands for, or a variable, under its name with a $.
	meanings map[string]string
	// function is the one whose body is being read.
	function string
	// reads holds the files that the current statement has read.
	reads map[string]bool
}

func (p *parser) note(e Evidence) { p.evidence = max(p.evidence, e) }
