package shell

import (
	"strings"

	"intutic-gate/internal/place"
)

// A Program is one command that would run, builtins and wrappers included.
type Program struct {
	// Args starts with the program as it was named. It is empty where a
	// statement has only redirections.
	Args []string
	// Dir is absolute, and may hold unknowns.
	Dir string
	// Stdin is the text that it would read.
	Stdin     string
	Redirects []*Redirect

	// Shown is set when its output reaches whoever ran the line.
	Shown bool
	// Prints is its output where that follows from its arguments, as for echo or cat.
	Prints      string
	PrintsKnown bool
	// Wraps is set when it only starts other programs, which follow it.
	Wraps bool
	// ForkBomb marks a function's call to itself in the background.
	ForkBomb bool
	// Exit says what becomes of its status, and Optional is set where the line can succeed without running it.
	Exit     Exit
	Optional bool
	// Code is the script or inline code that it runs, if any.
	Code *Code
	// Selects holds the paths that a finder such as find would act on, as patterns.
	Selects []string

	// Parent is the wrapper, shell or script that starts it.
	Parent *Program
	// Remote is nil on the machine that runs the line.
	Remote *Remote
	// File is the script that it stands in; nil in the line itself.
	File *File
	// Written is the PowerShell or cmd command that it stands for, if that is short.
	Written string

	index int
	// loop is shared by the programs of a loop whose turns are not all followed, and 0 elsewhere.
	loop       int
	background bool
	env        *binding
	patterns   map[string]bool
}

// Name returns the program's bare name, in lower case because macOS and Windows
// find it in any case.
func (p *Program) Name() string {
	if len(p.Args) == 0 {
		return ""
	}
	return ProgramName(p.Args[0])
}

// ProgramName returns the bare name of the program that word runs.
func ProgramName(word string) string {
	name := word[strings.LastIndexByte(word, '/')+1:]
	return strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(name), ".exe"), ".cmd")
}

// Path resolves one of its arguments against its folder.
func (p *Program) Path(arg string) string { return place.Join(p.Dir, arg) }

// Before reports whether p starts earlier in the line than other.
func (p *Program) Before(other *Program) bool { return p.index < other.index }

// MayPrecede is Before, and also holds where p stands later but can act first:
// in an earlier turn of a loop, or while other is in the background.
func (p *Program) MayPrecede(other *Program) bool {
	return p.Before(other) || p != other && (other.background || p.loop != 0 && p.loop == other.loop)
}

// IsPattern reports whether the shell would expand the wildcards in this argument.
func (p *Program) IsPattern(arg string) bool { return p.patterns[arg] }

// A Redirect connects a program to a file.
type Redirect struct {
	Mode RedirectMode
	// Path is absolute.
	Path string
	// Text is what standard output would put in the file.
	Text string
}

// RedirectMode says how a file is opened.
type RedirectMode string

// The redirect modes.
const (
	ReadFrom  RedirectMode = "<"
	Overwrite RedirectMode = ">"
	AppendTo  RedirectMode = ">>"
)

// A File is a script that the line runs.
type File struct {
	Path string
	// Task is the script's name within a package.json, or the goal that a task runner was given.
	Task string
	// Written is set when the line itself writes the script.
	Written bool
}

// Code is what an interpreter is given to run.
type Code struct {
	Language Language
	// Text may be, or hold, the unknown that stands for a file: see [Script.Load].
	Text string
	// File is nil for inline code.
	File *File
	Args []string
}

// A Language is what code is written in.
type Language string

// The languages that are told apart.
const (
	Shell       Language = "shell"
	Python      Language = "python"
	JavaScript  Language = "javascript"
	Ruby        Language = "ruby"
	Perl        Language = "perl"
	PHP         Language = "php"
	Lua         Language = "lua"
	R           Language = "r"
	AppleScript Language = "applescript"
	PowerShell  Language = "powershell"
	Batch       Language = "batch"
	// Native is a file that is run directly, and is none of the above.
	Native Language = "native"
)

// A Remote is another machine or a container.
type Remote struct {
	Name string
	// Places stands in for folders that cannot be seen from here.
	Places *place.Map
	// Throwaway marks a new container: only what is mounted into it outlives it.
	Throwaway bool
	Mounts    []Mount
	// Host is where the mounts come from; nil is this machine.
	Host *Remote
}

// A Mount makes a host's folder, or a named volume, appear in a container.
type Mount struct {
	// Source is absolute unless it names a volume.
	Source, Target string
}
