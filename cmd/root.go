// Package cmd is the command line: flags in, one call, output. It alone knows
// cobra, viper, the process's environment and exit codes.
package cmd

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"intutic-gate/internal/call"
)

// Exit statuses.
const (
	exitOK      = 0
	exitFailure = 1
	exitUsage   = 2
	// exitRefused is the one status on which every harness stops a call.
	exitRefused = 2
)

// An app is what the commands share.
type app struct {
	version string
	started time.Time
	root    *cobra.Command
	// running is set once the command line has been accepted.
	running bool
}

// An exitStatus ends a command that has already said all it has to say.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// A usageError is a mistake in the command line that cobra cannot see.
type usageError struct{ error }

// Main runs the command line and returns the exit status.
func Main(version string) int {
	a := &app{version: version, started: time.Now()}
	a.root = newRootCommand(a)
	// check runs before every tool call, so it does not wait for the other commands to be built.
	if len(os.Args) > 1 && os.Args[1] == "check" {
		a.root.CompletionOptions.DisableDefaultCmd = true
	} else {
		a.addOtherCommands()
	}
	command, err := a.root.ExecuteC()
	if err != nil && !a.running && (command.Name() == "check" && command.Parent() == a.root || command == a.root && slices.Contains(os.Args, "check")) {
		// A harness runs the call when its hook merely fails.
		err = a.check(slices.Contains(os.Args, "--batch"), call.Fail(call.CodeMisconfigured, "%v; the user must correct the gate's command line", err))
	}
	if status, said := errors.AsType[exitStatus](err); said || err == nil {
		return int(status)
	}
	fmt.Fprintln(os.Stderr, "intutic-gate:", printableLines(err.Error()))
	if _, misused := errors.AsType[usageError](err); misused || !a.running {
		fmt.Fprintf(os.Stderr, "Run '%s --help' for usage.\n", command.CommandPath())
		return exitUsage
	}
	return exitFailure
}

// Tree returns the commands, for writing their manual.
func Tree() *cobra.Command {
	a := &app{}
	a.root = newRootCommand(a)
	a.addOtherCommands()
	a.root.InitDefaultCompletionCmd()
	return a.root
}

// newRootCommand returns the root, with check as its only command.
func newRootCommand(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "intutic-gate",
		Short: "Allow, block or hold an AI agent's tool calls",
		Long: "intutic-gate stands between an AI agent and its tools. It judges what a call\n" +
			"would do, and allows it, blocks it, or holds it for a person.",
		Example:          "  intutic-gate explain 'cd .. && rm -rf project'",
		Version:          a.version,
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: func(*cobra.Command, []string) { a.running = true },
	}
	addSettingFlags(root.PersistentFlags())
	root.AddCommand(newCheckCommand(a))
	return root
}

func (a *app) addOtherCommands() {
	a.root.AddCommand(
		newExecCommand(a), newExplainCommand(a), newInstallCommand(a), newUninstallCommand(a), newDoctorCommand(a),
		newPolicyCommand(a), newImagesCommand(a), newDecisionCommand(a), newPlanCommand(a), newLogCommand(a),
		newSessionCommand(a), newChaosCommand(a), newServeCommand(a), newKeysCommand(), newVersionCommand(a),
	)
	a.root.AddCommand(newAccountCommands(a)...)
}

// newGroup returns a command that only holds others. Unlike cobra's default, a
// mistyped subcommand is bad usage.
func newGroup(name, short string, commands ...*cobra.Command) *cobra.Command {
	group := &cobra.Command{
		Use: name, Short: short, Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	group.AddCommand(commands...)
	return group
}
