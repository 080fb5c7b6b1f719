// Package shell turns a command line into the programs it would run, each with
// its real arguments, folder, input and redirections. It runs nothing and knows
// no policy.
//
// It interprets the line the way a shell would, but takes every branch, and
// carries what it cannot know as an [Unknown]: one character that stands in the
// text for a variable's value, a program's output or a file's content. Unknowns
// survive quoting, pipes and nested shells, so a reader can always tell where a
// piece of text came from.
package shell

import (
	"errors"
	"fmt"

	"intutic-gate/internal/place"
	"intutic-gate/internal/recipe"
)

// Bounds on the work for one call. Real commands stay far below them.
const (
	maxDepth      = 1000     // nested statements, wrappers, functions and shells
	maxSteps      = 300_000  // statements visited
	maxFields     = 1 << 20  // words produced by expansion
	maxExpanded   = 32 << 20 // bytes produced by expansion
	maxParsed     = 4 << 20  // bytes of code read, nested shells included
	maxScriptSize = 1 << 20  // bytes read of one script on disk
	// Past thriftySteps, code on disk is read once more at most instead of once per use.
	thriftySteps = 20_000
)

// ErrTooComplex is wrapped by the error for a command that passes a bound.
var ErrTooComplex = errors.New("the command is too complex to judge")

// Options describe the machine that a command would run on.
type Options struct {
	Places *place.Map
	// Getenv reads the environment that the shell would inherit.
	Getenv func(name string) string
	// Hidden names the variables whose values, when a file sets them, must stay unknown.
	Hidden func(name string) bool
}

// A Script holds the programs of one call, in the order they would start.
type Script struct {
	Programs []*Program

	unknowns []Unknown
	walker   walker
	// hasTranslation is set once PowerShell or cmd code has been read.
	hasTranslation bool
}

// New returns an empty script.
func New(opts Options) *Script {
	s := new(Script)
	s.walker = walker{script: s, opts: opts, vars: map[string]*variable{}}
	return s
}

// AddLine adds what a command line would run in dir. The error is a
// [*SyntaxError], or wraps [ErrTooComplex]. After a syntax error, the programs
// that stand before it have still been added.
func (s *Script) AddLine(line, dir string) error {
	return s.add(nil, dir, func(w *walker) { w.runCode(plainText(line)) })
}

// AddArgv adds a program that is started directly, with no shell.
func (s *Script) AddArgv(args []string, dir string) error {
	plain := make([]string, len(args))
	for i, arg := range args {
		plain[i] = plainText(arg)
	}
	return s.add(nil, dir, func(w *walker) { w.runArgs(plain) })
}

// AddChild adds what parent's own code starts in dir: a command line, or else
// args. Both may hold this script's unknowns.
func (s *Script) AddChild(parent *Program, dir, line string, args []string) error {
	return s.add(parent, dir, func(w *walker) {
		w.lenient = true
		if len(args) > 0 {
			w.runArgs(args)
		} else {
			w.runCode(line)
		}
	})
}

func (s *Script) add(parent *Program, dir string, run func(*walker)) error {
	w := &s.walker
	w.frame, w.err = frame{parent: parent, stdin: new(input), bearing: bearingOf(parent)}, nil
	if parent != nil {
		w.remote, w.file, w.env = parent.Remote, parent.File, parent.env
		if parent.Code != nil && parent.Code.File != nil {
			w.file = parent.Code.File
		}
		if !parent.Shown {
			w.stdout = new(output)
		}
	}
	w.newShell(func() {
		w.setDir(dir)
		run(w)
	})
	return w.err
}

// A walker interprets shell code without running it.
type walker struct {
	script *Script
	opts   Options
	frame

	vars  map[string]*variable
	trail []change
	// files holds what the line itself has written, by machine and path.
	files    map[fileKey]*output
	versions map[fileKey][]version
	// setTasks holds the package.json scripts that the line has set, by name: one for each package.json.
	setTasks map[string][]setTask
	// interned gives a variable or file the same unknown at every use.
	interned map[Unknown]string
	// running and seen hold the functions and scripts under way, and those ever entered.
	running, seen map[string]int

	choice choice
	halt   halt
	// ranProgram is set once anything may have made a folder, and removedFile
	// once anything is known to take files away.
	ranProgram, removedFile bool
	// ranUnseen is set once code that could not be read may have set variables.
	ranUnseen bool
	// sawFile is set when the last statement was a test that found its file on disk.
	sawFile bool
	// temporaries holds the paths that mktemp has made, which the disk does not show.
	temporaries map[string]bool

	// recipeWork is what all the task runners of the call have spent.
	recipeWork recipe.Budget

	depth, steps, fields, expanded, parsed, shells int
	err                                            error
}

// A frame is the part of the state that a nested construct changes and gives back.
type frame struct {
	parent *Program
	remote *Remote
	file   *File
	env    *binding
	stdin  *input
	stdout *output // nil is the transcript
	// redirects wait for the first program of the statement they stand on.
	redirects *[]*Redirect
	traps     *[]string
	locals    *[]change

	// shell numbers the shell process. Variables of shells below floor are out of reach.
	shell, floor int
	// lenient code may fail to parse without failing the call.
	lenient bool
	// capturing is set inside a command substitution.
	capturing bool
	// guarded is set while something acts on the statement's failure.
	guarded    bool
	background bool
	bearing    bearing
	// loop numbers the outermost loop that may take more turns than are followed.
	loop int
}

func (w *walker) tooComplex(format string, args ...any) {
	if w.err == nil {
		w.err = fmt.Errorf("%w: "+format, append([]any{ErrTooComplex}, args...)...)
	}
}

// enter counts one step and one level. If it returns true, leave must follow.
func (w *walker) enter() bool {
	switch w.steps++; {
	case w.steps > maxSteps:
		w.tooComplex("it runs over %d commands", maxSteps)
	case w.depth >= maxDepth:
		w.tooComplex("it nests over %d levels deep", maxDepth)
	}
	if w.err == nil {
		w.depth++
	}
	return w.err == nil
}

func (w *walker) leave() { w.depth-- }

// spend counts bytes that expansion makes, and reports whether they fit.
func (w *walker) spend(bytes int) bool {
	if w.expanded += bytes; w.expanded > maxExpanded {
		w.tooComplex("it expands to over %d bytes", maxExpanded)
	}
	return w.err == nil
}

// thrifty reports whether code on disk has had its share of the work.
func (w *walker) thrifty() bool {
	return w.file != nil && !w.file.Written && (w.steps > thriftySteps || w.parsed > maxParsed/2 || w.expanded > maxExpanded/2)
}
