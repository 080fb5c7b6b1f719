package effects

import (
	"errors"
	"fmt"
	"strings"

	"intutic-gate/internal/call"
	"intutic-gate/internal/place"
	"intutic-gate/internal/shell"
)

// Bounds on the work for one call, far above real use.
const (
	maxEffects     = 200_000
	maxInterpreted = 16 << 20
)

// Options describe the machine that a call would run on.
type Options struct {
	Places *place.Map
	// Dir is the call's folder.
	Dir string
	// Getenv reads the environment that the call's shell would inherit.
	Getenv  func(name string) string
	Secrets Secrets
}

// Secrets tells what is secret, so that only those flows need following.
type Secrets interface {
	// File reports whether reading the target gives away a secret.
	File(target Target) bool
	// Variable reports whether a variable's name says that its value is secret.
	Variable(name string) bool
	// InEnvironment reports whether the inherited environment holds a secret.
	InEnvironment() bool
}

// An Analysis is all that one call would do.
type Analysis struct {
	// Script explains the unknowns in any text here.
	Script  *shell.Script
	Runs    []*Run
	Effects []Effect
	Actions Actions

	opts Options
	// previous is the program interpreted last.
	previous *shell.Program
	runs     map[*shell.Program]*Run
	// files holds what the line has put in files, and links the names it has
	// given to other paths.
	files map[string]stored
	links map[string]string
	flows map[*shell.Unknown]flow
	// made holds the folders that the line makes. brings is nil until bringsFiles is asked.
	made   map[string]madeFolder
	brings *bool
	// switches holds the line's changes of Kubernetes context, and contexts the kubeconfigs read.
	switches []contextSwitch
	contexts map[string]string
	// destroyPlans holds the saved plans that would destroy infrastructure.
	destroyPlans map[string]bool
	// gitAliases holds the aliases that the line has set, as alias.NAME=VALUE.
	gitAliases map[string]string
	// loadedSecrets is set once the line has put a secret file's content in its environment.
	loadedSecrets bool
	// verified is set once the line has checked a download against a checksum or signature.
	verified       bool
	statementBytes int64
	// interpreted counts the bytes of statements, programs and patches that the line itself holds, once for each reader.
	interpreted int
	err         error
}

// Analyse works out what a request would do. An error is a [call.Failure], and
// comes with what was worked out before it.
func Analyse(request call.Request, opts Options) (*Analysis, error) {
	a := &Analysis{opts: opts}
	a.Script = shell.New(shell.Options{Places: opts.Places, Getenv: opts.Getenv, Hidden: opts.Secrets.Variable})
	for _, command := range request.Commands {
		a.addCommand(command)
	}
	for _, use := range request.Files {
		(&Run{a: a}).useFile(use)
	}
	for _, statements := range request.SQL {
		tool := &Run{a: a, Program: &shell.Program{Dir: opts.Dir}}
		tool.sql(statements, anyDialect, "")
		a.Actions |= tool.Actions
	}
	a.catchUp()
	return a, a.err
}

func (a *Analysis) addCommand(command call.Command) {
	var err error
	switch dir := a.resolve(command.Dir); {
	case command.Syntax == call.NotShell:
	case command.Argv != nil:
		err = a.Script.AddArgv(command.Argv, dir)
	default:
		err = a.addLine(command, dir)
	}
	if command.Syntax != call.Shell {
		err = exceptSyntax(err)
	}
	a.fail(err)
}

// resolve makes a tool's path absolute, as the tool would.
func (a *Analysis) resolve(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		path = a.opts.Places.Home + path[1:]
	}
	return place.Join(a.opts.Dir, strings.TrimPrefix(path, "file://"))
}

// catchUp interprets the programs not yet seen. Interpreting one may add more.
func (a *Analysis) catchUp() {
	for len(a.Runs) < len(a.Script.Programs) {
		programs := a.Script.Programs[len(a.Runs):]
		runs := make([]Run, len(programs))
		for i, program := range programs {
			runs[i] = Run{Program: program, a: a}
			a.Runs = append(a.Runs, &runs[i])
			runs[i].interpret()
			a.Actions, a.previous = a.Actions|runs[i].Actions, program
		}
	}
}

// RunOf returns the run of a program whose output another reads.
func (a *Analysis) RunOf(program *shell.Program) *Run { return a.runs[program] }

// affords counts text that is about to be interpreted, and reports whether it is within the bound.
func (a *Analysis) affords(text string) bool {
	if a.interpreted += len(text); a.interpreted > maxInterpreted {
		a.fail(fmt.Errorf("%w: its programs are handed over %d bytes of code", shell.ErrTooComplex, maxInterpreted))
	}
	return a.interpreted <= maxInterpreted
}

func (a *Analysis) fail(err error) {
	switch {
	case err == nil || a.err != nil:
	case errors.Is(err, shell.ErrTooComplex):
		a.err = call.Fail(call.CodeTooLarge, "%v; split it into simpler commands", err)
	default:
		a.err = call.Fail(call.CodeUnreadable, "the command is not valid shell, so it cannot be judged (%v); fix it and retry", err)
	}
}

// put sets a key in a map that is made on first use: most calls need none.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
