package cmd

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"intutic-gate/internal/call"
	"intutic-gate/internal/install"
	"intutic-gate/internal/place"
)

// hookOptions are the flags of install and uninstall.
type hookOptions struct {
	scope          string
	dryRun, asJSON bool
}

func newHookCommand(name, short, long string, run func(o hookOptions, names []string) error) *cobra.Command {
	var o hookOptions
	command := &cobra.Command{
		Use: name + " [HARNESS…]", Short: short, Long: long,
		Example:           "  intutic-gate " + name + " --dry-run\n  intutic-gate " + name + " claude codex --scope project",
		ValidArgsFunction: completeHarnesses,
		RunE: func(_ *cobra.Command, names []string) error {
			if o.scope != string(install.User) && o.scope != string(install.Project) {
				return usageError{fmt.Errorf("--scope is %.40q; it must be user or project", o.scope)}
			}
			return run(o, names)
		},
	}
	command.Flags().StringVar(&o.scope, "scope", string(install.User), "whose hook files: user or project")
	command.Flags().BoolVar(&o.dryRun, "dry-run", false, "show the changes, and make none")
	command.Flags().BoolVar(&o.asJSON, "json", false, "print JSON")
	return command
}

func completeHarnesses(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return install.Names(), cobra.ShellCompDirectiveNoFileComp
}

func newInstallCommand(a *app) *cobra.Command {
	return newHookCommand("install", "Put the gate in front of coding agents",
		"Put the gate in front of the coding agents named, or of all those found on this machine.\n"+
			"Harnesses: claude, codex, gemini, copilot, opencode, cursor, windsurf, cline, vscode.", a.install)
}

func newUninstallCommand(a *app) *cobra.Command {
	return newHookCommand("uninstall", "Take the gate's entries out of coding agents",
		"Take the gate's entries out of the coding agents named, or of all. Policy and the journal stay.", a.uninstall)
}

func (a *app) install(o hookOptions, names []string) error {
	s, err := a.setUp()
	if err != nil {
		return err // the hooks would refuse every call
	}
	m := s.machine()
	harnesses, err := o.choose(m, names, func(h install.Harness) bool { return h.Present(m) })
	switch {
	case err != nil:
		return err
	case len(harnesses) == 0:
		return errors.New("no coding agent was found; name the ones to protect: " + strings.Join(install.Names(), ", "))
	case o.scope == string(install.User) && (m.Binary == "" || strings.Contains(m.Binary, "/go-build")):
		return errors.New("this binary is a temporary one, so a hook could not find it later; go install it, and run install from there")
	}
	var changes []install.Change
	for _, h := range harnesses {
		changes = append(changes, h.Install(m, install.Scope(o.scope))...)
	}
	if o.scope == string(install.Project) && !m.OnPath("intutic-gate") {
		fmt.Fprintln(os.Stderr, "intutic-gate: project entries find the gate on PATH, and refuse every call until you put it there")
	}
	return o.carryOut(changes, "Restart any agent that is running. `intutic-gate doctor` checks the set-up.")
}

func (a *app) uninstall(o hookOptions, names []string) error {
	s, err := a.setUp()
	if s.config.Home == "" {
		return err // any other fault in the settings must not keep the hooks in
	}
	m := s.machine()
	harnesses, err := o.choose(m, names, func(install.Harness) bool { return true })
	if err != nil {
		return err
	}
	var changes []install.Change
	for _, h := range harnesses {
		changes = append(changes, h.Uninstall(m, install.Scope(o.scope))...)
	}
	if len(names) == 0 {
		changes = slices.DeleteFunc(changes, func(c install.Change) bool { return c.Action == install.Absent && len(c.Notes) == 0 })
	}
	return o.carryOut(changes, "")
}

// choose returns the harnesses named or, with no names, those that fit.
func (o hookOptions) choose(m install.Machine, names []string, fits func(install.Harness) bool) ([]install.Harness, error) {
	harnesses, err := install.Named(names)
	switch {
	case err != nil:
		return nil, usageError{err}
	case o.scope == string(install.Project) && m.Project == "":
		return nil, errors.New("this folder is not in a project; change to one, or give --repo-root")
	case len(names) > 0:
		return harnesses, nil
	}
	return slices.DeleteFunc(install.All(), func(h install.Harness) bool { return !fits(h) }), nil
}

func (o hookOptions) carryOut(changes []install.Change, closing string) error {
	var status error
	changed := false
	for i := range changes {
		c := &changes[i]
		if !o.dryRun {
			c.Apply()
		}
		if c.Action == install.Failed || c.Obstructed {
			status = exitStatus(exitFailure)
		}
		changed = changed || c.Diff != ""
	}
	if o.asJSON {
		return errors.Join(status, printJSON(struct {
			DryRun  bool             `json:"dryRun"`
			Changes []install.Change `json:"changes"`
		}{o.dryRun, changes}))
	}
	for _, c := range changes {
		printChange(c, o.dryRun)
	}
	switch {
	case len(changes) == 0:
		fmt.Printf("The gate has no entry in the %s scope.\n", o.scope)
	case o.dryRun:
		fmt.Println("\nThis was a dry run: nothing was changed.")
	case changed && closing != "":
		fmt.Println("\n" + closing)
	}
	if slices.ContainsFunc(changes, func(c install.Change) bool { return c.Obstructed }) {
		fmt.Fprintln(os.Stderr, "intutic-gate: an agent would skip its entry; do what the note beside it says")
	}
	return status
}

func printChange(c install.Change, withDiff bool) {
	level := call.Off
	if c.Action == install.Failed {
		level = call.Block
		defer fmt.Fprintln(os.Stderr, "intutic-gate:", call.Printable(c.File+": "+c.Error))
	}
	fmt.Printf("%-8s  %s  %s\n", c.Harness, paint(level, fmt.Sprintf("%-9s", c.Action)), call.Printable(c.File))
	for _, note := range c.Notes {
		fmt.Printf("%10s%s\n", "", paint(call.Warn, call.Printable(note)))
	}
	if !withDiff {
		return
	}
	for line := range strings.Lines(printableLines(strings.ReplaceAll(c.Diff, "\t", "    "))) {
		switch line = strings.TrimSuffix(line, "\n"); {
		case strings.HasPrefix(line, "+"):
			line = paint(call.Off, line)
		case strings.HasPrefix(line, "-"):
			line = paint(call.Block, line)
		}
		fmt.Println(line)
	}
}

// machine describes this machine to the packages that set harnesses up and check them.
func (s *setup) machine() install.Machine {
	places := place.Map{Home: s.config.Home, TempDir: filepath.ToSlash(os.TempDir()), Disk: s.config.Disk}
	project := ""
	if root := s.config.RepoRoot; root != "" && places.CanBeProject(root) {
		project = root
	} else if dir, err := workingDir(); err == nil && root == "" {
		project = places.FindProject(dir)
	}
	return install.Machine{
		Home: s.config.Home, Project: project, StateDir: s.config.StateDir, Binary: lastingPath(s.config.Executable),
		Deadline: s.deadline, Windows: runtime.GOOS == "windows", Getenv: os.Getenv,
		OnPath: func(program string) bool { _, err := exec.LookPath(program); return err == nil },
	}
}

// lastingPath prefers the link that leads to the binary: a package manager
// keeps the link across upgrades, and moves the file.
func lastingPath(executable string) string {
	self, _ := os.Stat(executable)
	for _, name := range []string{"intutic-gate", os.Args[0]} {
		if found, err := exec.LookPath(name); err == nil {
			found, err = filepath.Abs(found)
			if info, _ := os.Stat(found); err == nil && os.SameFile(self, info) {
				return filepath.ToSlash(found)
			}
		}
	}
	return executable
}
