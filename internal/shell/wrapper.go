package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"intutic-gate/internal/argv"
)

// A wrapper is a program that runs the command in its arguments.
type wrapper struct {
	// names is "|"-separated, like every list of words here.
	names string
	// path is the blank-separated operands that stand before the command: the
	// wrapper's subcommands, and * for each operand of its own.
	path string
	// flags is an [argv.Spec] of the flags that take a value.
	flags string
	// dir is the flag that changes folder, line the flag whose value is a
	// command line, and idle the flags under which nothing runs.
	dir, line, idle string
	// shell is the flags under which, given no command, it runs its input.
	shell  string
	traits trait
	// on is where the command runs, if not here.
	on machine
}

type trait uint8

const (
	// joins: the command's words are joined, and handed to a shell.
	joins trait = 1 << iota
	// lines: each operand is a command line.
	lines
	// assigns: NAME=value words may stand before the command.
	assigns
	// dashes: if there is a "--", the command is what follows it.
	dashes
	// packages: the command is named by its package, with an optional version.
	packages
	// readsInput: given no command, it runs its input.
	readsInput
	// typed: the lines are keystrokes, which need not be shell at all.
	typed
	// ownVerb: the path is a subcommand that runs nothing, though a later entry would fit.
	ownVerb
)

// wrapper follows p if it is one, and reports whether it was.
func (w *walker) wrapper(p *Program, name string) bool {
	for i := range wrappers {
		if wr := &wrappers[i]; argv.OneOf(wr.names, name) {
			if own, command, ok := wr.split(p.Args[1:]); ok {
				return wr.traits&ownVerb == 0 && w.runWrapped(p, wr, own, p.marked(command))
			}
		}
	}
	return false
}

// split separates the wrapper's own arguments from the command.
func (wr *wrapper) split(words []string) (own argv.Args, command []string, ok bool) {
	spec := argv.Spec{Flags: wr.flags, Style: argv.Ordered}
	if at := slices.Index(words, "--"); at >= 0 && wr.traits&dashes != 0 {
		own = argv.Spec{Flags: wr.flags}.Parse(words[:at])
		if own.Fits(wr.path) || wr.path == "" {
			return own, words[at+1:], true
		}
	}
	for step := range strings.FieldsSeq(wr.path) {
		a := spec.Parse(words)
		if len(a.Operands) == 0 || !argv.OneOf(step, a.Operands[0]) {
			return own, nil, false
		}
		own.Flags, own.Operands, words = append(own.Flags, a.Flags...), append(own.Operands, a.Operands[0]), a.Operands[1:]
	}
	a := spec.Parse(words)
	if wr.on == newContainer && own.Has("--entrypoint") {
		return own, append([]string{own.Value("--entrypoint")}, words...), true
	}
	if wr.on == newContainer && len(a.Flags) > 0 {
		return own, words, true // arguments for the image's own entry point
	}
	own.Flags = append(own.Flags, a.Flags...)
	return own, a.Operands, true
}

// entryPoint returns the program that a well-known image, or a service named after it, starts with.
func entryPoint(image string) string {
	name, _, _ := strings.Cut(image[strings.LastIndexByte(image, '/')+1:], ":")
	if name == "aws-cli" {
		return "aws"
	}
	if argv.OneOf("terraform|opentofu|pulumi|kubectl|helm|flyway|liquibase|migrate|dbmate|atlas|rclone|restic|mc|aws|artisan", name) {
		return name
	}
	return ""
}

func (w *walker) runWrapped(p *Program, wr *wrapper, own argv.Args, command []string) bool {
	if own.Has("--help") || wr.idle != "" && own.Has(wr.idle) {
		return false
	}
	started := len(w.script.Programs)
	w.newShell(func() {
		if wr.on != here {
			w.enterRemote(p, wr.on, own)
		}
		if p.Name() == "chroot" {
			w.enterMountedRoot(p.Path(own.Operand(0)))
		}
		if dir := own.Value(wr.dir); dir != "" {
			w.changeDir("cd", []string{dir})
		}
		for wr.traits&assigns != 0 && len(command) > 0 {
			name, value, isAssignment := strings.Cut(command[0], "=")
			if command[0] != "-" && (!isAssignment || !syntax.ValidName(name)) {
				break
			}
			if command = command[1:]; isAssignment {
				w.export(name, value)
			}
		}
		if wr.on != here && len(command) > 0 && own.Fits("... run * !--entrypoint") {
			// An image may or may not have the entry point that its name suggests.
			if program := entryPoint(own.Operand(len(own.Operands) - 1)); program != "" && program != ProgramName(command[0]) {
				w.runArgs(append([]string{program}, command...))
			}
			if strings.HasPrefix(command[0], "-") {
				return
			}
		}
		w.startWrapped(p, wr, own, command)
	})
	return len(w.script.Programs) > started
}

func (w *walker) startWrapped(p *Program, wr *wrapper, own argv.Args, command []string) {
	switch {
	case wr.line != "" && own.Has(wr.line):
		for _, line := range own.Values(wr.line) {
			if p.Name() == "env" {
				line = WithArgs(line, command)
			}
			w.inlineShell(p, line)
		}
	case len(command) == 0:
		if wr.traits&readsInput != 0 || wr.shell != "" && own.Has(wr.shell) {
			w.codeFromInput(p, Shell, nil)
		}
	case wr.traits&joins != 0:
		w.inlineShell(p, strings.Join(command, " "))
	case wr.traits&lines != 0:
		w.lenient = w.lenient || wr.traits&typed != 0
		for _, line := range command {
			if task, ok := strings.CutPrefix(line, "npm:"); ok {
				line = "npm run " + task
			}
			w.inlineShell(p, line)
		}
	case wr.traits&packages != 0:
		name := command[0]
		if at := strings.LastIndexAny(name, "@="); at > 0 {
			name = strings.TrimRight(name[:at], "=")
		}
		if major := path.Base(name); len(major) > 1 && major[0] == 'v' && strings.Trim(major[1:], "0123456789") == "" {
			name = path.Dir(name) // a Go module's major version
		}
		if p.Name() == "go" && !argv.Wildcard("*.*/*", strings.TrimLeft(name, "./")) {
			return // the project's own package, whatever its name
		}
		if p.Name() == "go" {
			name = path.Base(name)
		}
		args := slices.Concat([]string{name}, command[1:])
		if at := slices.Index(args, "--"); at > 0 && p.Name() == "npm" {
			args = slices.Delete(args, at, at+1)
		}
		w.runArgs(args)
	case len(command) == 1 && strings.Contains(command[0], " "):
		// Several runners hand a lone argument to a shell.
		w.lenient = true
		w.inlineShell(p, command[0])
	default:
		w.runArgs(command)
	}
}
