// Package recipe works out the shell commands that a task runner would run for
// its goals: make, just, Task, and those with tasks in TOML.
// It runs nothing and knows no policy.
//
// Text may hold runes from U+100000 up, each standing for a value that cannot be
// known. A condition on such a value is taken both ways.
package recipe

import (
	"errors"
	"strings"

	"intutic-gate/internal/place"
)

// ErrTooComplex is returned for a file that takes more work to follow than a call may have.
var ErrTooComplex = errors.New("its recipes take too much work to follow")

// A Host is the machine that a runner would start on.
type Host struct {
	*Budget
	Dir, Home string
	Disk      place.Disk
	// Unknown stands for a value that cannot be worked out.
	Unknown string
	// Read returns a file's text as the runner would find it.
	Read func(path string) (text string, found bool)
	// Getenv returns a variable's value or, if it is not seen to be set, the text that stands for it.
	Getenv func(name string) (value string, set bool)
	// Run is given each step in turn. It returns the output of one that is captured.
	Run func(Step) string
}

// A Step is one piece of code that the runner hands to a shell.
type Step struct {
	// File holds the recipe. Goal is the one that was asked for, which may only depend on this one.
	File, Goal string
	Dir, Code  string
	// Interpreter is the program that a #! line names; nil for a shell.
	Interpreter []string
	Args        []string
	// Env holds NAME=value entries.
	Env []string
	// Captured is set when the output becomes a value, and MayFail when the runner goes on after a failure.
	Captured, MayFail bool
}

// A Budget bounds the text that the runners of one call read and compute, and how deep they go.
type Budget struct{ spent, depth int }

const (
	maxWork  = 8 << 20
	maxDepth = 100
	// leastWork is charged for each piece, so that many empty ones count too.
	leastWork = 16
)

func (b *Budget) spend(bytes int) bool {
	b.spent += bytes + leastWork
	return b.spent <= maxWork
}

// enter counts one level. If it returns true, leave must follow.
func (b *Budget) enter() bool {
	if b.depth == maxDepth {
		b.spent = maxWork
	}
	if !b.spend(0) {
		return false
	}
	b.depth++
	return true
}

func (b *Budget) leave() { b.depth-- }

func (b *Budget) err() error {
	if b.spent > maxWork {
		return ErrTooComplex
	}
	return nil
}

func hasUnknown(text string) bool {
	const firstByte = 0xF4
	return strings.IndexByte(text, firstByte) >= 0
}

// first returns the first of the named files that is in dir.
func (h Host) first(dir string, names ...string) (file, text string) {
	for _, name := range names {
		if text, found := h.Read(place.Join(dir, name)); found {
			return place.Join(dir, name), text
		}
	}
	return "", ""
}

// nearest is first for dir and each folder above it.
func (h Host) nearest(dir string, names ...string) (file, text string) {
	for dir := range place.Upward(dir) {
		if file, text = h.first(dir, names...); file != "" {
			break
		}
	}
	return file, text
}

func lines(text string) []string {
	return strings.Split(strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n"), "\n")
}

// cutPrefixes takes off the marks that stand before a recipe's line.
func cutPrefixes(line string) (code string, mayFail bool) {
	code = strings.TrimLeft(line, "@+- \t")
	return code, strings.Contains(line[:len(line)-len(code)], "-")
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
