// Package inline says what a short Python, JavaScript, Ruby, Perl, PHP, Lua, R or
// AppleScript program would do to files, processes, databases and secrets, without running
// it. It only reports: the caller judges.
//
// One lexer and one tolerant evaluator serve every language; what differs is a
// table of library calls. Every branch and function body counts as running,
// but for the commands of a script that its arguments do not name, and a variable holds what was last assigned to it.
package inline

import (
	"slices"
	"strings"
)

// Language is the language of a program.
type Language string

// The languages that Read knows. JavaScript covers Node, Bun, Deno and TypeScript.
const (
	Python      Language = "python"
	JavaScript  Language = "javascript"
	Ruby        Language = "ruby"
	Perl        Language = "perl"
	PHP         Language = "php"
	Lua         Language = "lua"
	R           Language = "r"
	AppleScript Language = "applescript"
)

// Context is what a program can learn about where it runs.
type Context struct {
	Home, Dir string
	Script    string                   // absolute path of the file, "" for inline code
	Args      []string                 // what follows the code or script
	Unknown   string                   // stands for any part of a value that cannot be worked out
	Getenv    func(name string) string // may be nil; returns text that stands for the variable
}

// Kind is a kind of operation.
type Kind int

// The kinds of operation. Go has one namespace, and Read is the function.
const (
	Delete Kind = iota
	ReadFile
	Write
	Move
	Shell
	Exec
	Query
	Wipe        // a library call that empties or drops a store
	RunDownload // code fetched from the network is evaluated
	PrintEnv
	PrintDownload // what was fetched from the network reaches the output
)

// Op is one thing that a program does.
type Op struct {
	Kind Kind
	// Path is absolute or relative to Dir. Entries of a listed folder come as
	// a glob pattern, or as DIR/**/ + Unknown under a filter that cannot be read.
	// For Query and Wipe it is the database's file, [InMemory], or "" for a server.
	Path     string
	To       string   // Move
	Dir      string   // the folder in force
	Tree     bool     // Delete: recursive
	Append   bool     // Write
	Exposed  bool     // ReadFile: the content can reach the output or the network
	Text     string   // Shell: the command line. Query: SQL. Wipe: the call. PrintEnv: the variable, "" for all
	Argv     []string // Exec
	Uncalled bool     // Wipe: it stands in a function that nothing is seen to call
}

// InMemory is the Path of a database that ends with the program.
const InMemory = ":memory:"

const (
	maxDepth  = 200      // nested expressions and blocks
	maxNested = 6        // code within strings within code
	maxText   = 16 << 10 // bytes of a computed string
	maxItems  = 256      // items of a list
	maxScan   = 256      // tokens of look-ahead
	spareFuel = 200_000  // tokens that loops, calls and eval may read again
)

// Read returns what source would do, in order. Code too deeply nested or too
// repetitive to follow is reported as a Shell operation whose Text is c.Unknown.
func Read(lang Language, source string, c Context) []Op {
	lib := libraryOf(lang)
	mayFetch := c.Script == "" && strings.Contains(source, "://")
	if lib == nil || lang != AppleScript && !mayFetch && !lib.triggered(source) {
		return nil
	}
	r := &reader{Context: c, lang: lang, lib: lib, vars: map[string]value{}, fuel: spareFuel + len(source)}
	r.argumentsKnown, r.defaults = areKnown(c.Args, c.Unknown), map[string]bool{}
	for _, arg := range c.Args {
		r.argumentBytes += len(arg) + 16
	}
	r.program(strings.TrimPrefix(source, "\ufeff"))
	if r.gaveUp {
		r.emit(Op{Kind: Shell, Text: c.Unknown})
	}
	for _, s := range r.sources {
		r.ops[s.op].Exposed = r.exposed&s.bit != 0
	}
	// A script on disk that prints what it fetched is a client, and shapes its own output.
	if mayFetch && r.exposed&downloaded != 0 {
		r.emit(Op{Kind: PrintDownload})
	}
	r.ops = slices.DeleteFunc(r.ops, func(op Op) bool { return op.Kind == PrintEnv && !op.Exposed })
	return r.ops
}

// reader evaluates tokens as it parses them.
type reader struct {
	Context // Dir follows the program's chdir calls
	lang    Language
	lib     *library
	toks    []token // what is left of the range being read

	vars      map[string]value
	shadowed  []binding   // outer values to restore when a function returns
	pending   []*function // defined, and perhaps never called
	returned  value
	stars     []string // modules whose names were all imported
	databases []string // those opened so far, as for Op.Path
	uncalled  int      // how many functions under way were never called

	argumentsKnown bool
	argumentBytes  int
	defaults       map[string]bool // what an argument parser gives for one that is left out

	ops       []Op
	sources   []source
	exposed   taint
	variables taint // the bits of single environment variables

	depth, nested, calls, fuel int
	gaveUp                     bool
}

// spend reports whether there is fuel for n more units of repeated work.
func (r *reader) spend(n int) bool {
	r.fuel -= n + 1
	r.gaveUp = r.gaveUp || r.fuel < 0
	return r.fuel >= 0
}

func (r *reader) emit(op Op) {
	if op.Dir == "" {
		op.Dir = r.Dir
	}
	r.ops = append(r.ops, op)
}

// sigils reports whether variables start with $, and a dot joins strings.
func (l Language) sigils() bool { return l == Perl || l == PHP }

// bareCalls reports whether a call needs no parentheses.
func (l Language) bareCalls() bool { return l == Perl || l == Ruby }
