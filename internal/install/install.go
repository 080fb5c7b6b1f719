// Package install puts the gate into the hook files of coding agents, reads it
// back, and takes it out again, leaving all else in those files as it was. A
// harness is one file. [Harness.Install] and [Harness.Uninstall] only plan;
// [Change.Apply] writes.
package install

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"intutic-gate/internal/place"
)

// A Scope says whose hook files are meant.
type Scope string

// The scopes.
const (
	User    Scope = "user"
	Project Scope = "project"
)

// A Machine is all that the package knows of its surroundings. Paths are absolute.
type Machine struct {
	Home string
	// Project is "" outside any project.
	Project string
	// StateDir keeps what uninstall needs to put a file back.
	StateDir string
	// Binary is the gate that a user's entries run.
	Binary string
	// Deadline is the gate's own, which a hook's time-out must exceed.
	Deadline time.Duration
	Windows  bool
	// SystemRoot stands before the paths of machine-wide settings. It is "" outside tests.
	SystemRoot string
	Getenv     func(name string) string
	// OnPath reports whether a program is installed.
	OnPath func(program string) bool
}

// folder returns the folder that a variable names, else the one in the home.
func (m Machine) folder(variable, inHome string) string {
	if dir := m.Getenv(variable); dir != "" {
		if absolute, err := filepath.Abs(dir); err == nil {
			return filepath.ToSlash(absolute)
		}
	}
	return place.Join(m.Home, inHome)
}

// inProject returns the paths of a project's files, or none outside a project.
func (m Machine) inProject(names ...string) []string {
	if m.Project == "" {
		return nil
	}
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = place.Join(m.Project, name)
	}
	return paths
}

// inAppData returns where a desktop program keeps a file on Linux, macOS and Windows.
func (m Machine) inAppData(name string) []string {
	return []string{
		m.folder("XDG_CONFIG_HOME", ".config") + "/" + name,
		m.Home + "/Library/Application Support/" + name,
		m.folder("APPDATA", "AppData/Roaming") + "/" + name,
	}
}

func (m Machine) inSystem(paths ...string) []string {
	for i := range paths {
		paths[i] = m.SystemRoot + paths[i]
	}
	return paths
}

// A Harness is one coding agent.
type Harness struct {
	Name, Title string
	// probe is the payload of a shell call, with verbs for the command and the folder as JSON strings.
	probe string
	// RefusesInJSON is set if it takes a refusal from stdout, with exit status 0.
	RefusesInJSON bool

	programs []string
	// traces are the paths that show that it is used here.
	traces       func(m Machine) []string
	userFiles    func(m Machine) []string
	projectFiles func(m Machine) []string
	format       format
	// afterFile names the file for a call's outcome, where that is not the same one.
	afterFile func(file string) string
	// posixOnWindows is set if it runs its hooks with a POSIX shell there too.
	posixOnWindows bool
	// obstacles finds the settings that keep its hooks from running.
	obstacles func(m Machine) []Obstacle
	distrust  func(m Machine, scope Scope) (o *Obstacle, willAsk bool)
	// nextStep is what the person must do before a new entry runs.
	nextStep func(scope Scope) string
}

// A format is one way to keep an entry in a file. "" stands for no file.
type format interface {
	add(text string, t target) (string, error)
	remove(text string) (string, error)
	// read returns nil if the text has no entry of the gate's.
	read(text string, t target) (*Entry, error)
}

// All returns every harness.
func All() []Harness {
	return []Harness{claude(), codex(), gemini(), copilot(), opencode(), cursor(), windsurf(), cline(), vscode()}
}

// Names returns the name of every harness.
func Names() []string {
	var names []string
	for _, h := range All() {
		names = append(names, h.Name)
	}
	return names
}

// Named returns the harnesses with these names, each once.
func Named(names []string) ([]Harness, error) {
	for _, name := range names {
		if !slices.Contains(Names(), name) {
			return nil, fmt.Errorf("there is no harness %.40q; choose from %s", name, strings.Join(Names(), ", "))
		}
	}
	return slices.DeleteFunc(All(), func(h Harness) bool { return !slices.Contains(names, h.Name) }), nil
}

// Present reports whether the harness is installed or has been used here.
func (h Harness) Present(m Machine) bool {
	return slices.ContainsFunc(h.programs, m.OnPath) || slices.ContainsFunc(h.traces(m), place.LocalDisk().Exists)
}

// Probe returns the payload that the harness sends for a shell command.
func (h Harness) Probe(command, dir string) string {
	return fmt.Sprintf(h.probe, quoteJSON(command), quoteJSON(dir))
}

// ProjectFiles returns the files of a project that can hold its entries.
func (h Harness) ProjectFiles(m Machine) (files []string) {
	for _, t := range h.targets(m, Project) {
		files = append(files, t.file)
	}
	return files
}

func (h Harness) targets(m Machine, scope Scope) []target {
	files := h.userFiles
	if scope == Project {
		files = h.projectFiles
	}
	var targets []target
	for _, file := range files(m) {
		t := target{Machine: m, scope: scope, file: file, powerShell: m.Windows && !h.posixOnWindows}
		if targets = append(targets, t); h.afterFile != nil {
			t.file, t.afterTool = h.afterFile(file), true
			targets = append(targets, t)
		}
	}
	return targets
}
