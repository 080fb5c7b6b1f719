package cmd

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"intutic-gate/internal/call"
	"intutic-gate/internal/eval"
	"intutic-gate/internal/shell"
)

func newExplainCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "explain ['COMMAND']",
		Short: "Show how a command, or a call on stdin, would be judged",
		Long: "Show how a command, or a call on stdin, would be judged: the programs and effects\n" +
			"seen, each tier's answer, and the deciding rule. Nothing is run or recorded.",
		Example: "  intutic-gate explain 'sudo env CI=1 git reset --hard'",
	}
	asJSON := addJSONFlag(command)
	// The flags of a command that is given as words are its own.
	flags := command.Flags()
	flags.SetInterspersed(false)
	command.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) > 1 && followedByOwnFlags(args, flags) {
			if err := flags.Parse(args[1:]); err != nil {
				return usageError{err}
			}
			args = append(args[:1:1], flags.Args()...)
		}
		if len(args) == 0 && isatty.IsTerminal(os.Stdin.Fd()) {
			return usageError{errors.New("give a command in quotes, or pipe in a call as JSON")}
		}
		s, fault := a.setUp()
		explanation := s.gate().EvaluateWithin(s.budget(a.started), eval.Explaining, func() (*call.Call, error) {
			switch {
			case fault != nil:
				return nil, fault
			case len(args) == 1:
				return shellCall(args[0])
			case len(args) > 1:
				return shellCall(shell.Join(args))
			}
			event, err := decodeStdin()
			return event.Call, err
		}).Explain()
		if *asJSON {
			return printJSON(explanation)
		}
		printExplanation(explanation)
		return nil
	}
	return command
}

// followedByOwnFlags recognises `explain 'COMMAND' --json`.
func followedByOwnFlags(args []string, flags *pflag.FlagSet) bool {
	name, isFlag := strings.CutPrefix(args[1], "--")
	name, _, _ = strings.Cut(name, "=")
	return isFlag && (strings.Contains(args[0], " ") || name != "help" && flags.Lookup(name) != nil)
}

func printExplanation(e eval.Explanation) {
	fmt.Println(paint(e.Level, bold(strings.ToUpper(e.Decision))), e.Code)
	field := func(name, value string) {
		if value != "" {
			fmt.Printf("  %-8s %s\n", name, call.Printable(value))
		}
	}
	field("Reason", e.Reason)
	field("Rule", e.RuleID)
	field("Set in", e.Source)
	field("Project", e.Project)
	field("Actions", strings.Join(e.Actions, " "))
	field("Snapshot", strings.TrimSuffix(e.Snapshot+": "+e.SnapshotProblem, ": "))

	if len(e.Programs) > 0 {
		fmt.Println("\n" + bold("Programs"))
	}
	for _, p := range e.Programs {
		fmt.Printf("  %s%s%s\n", strings.Repeat("  ", min(p.Depth, 16)), call.Printable(p.Line), faint(call.Printable(p.Note)))
	}
	if len(e.Effects) > 0 {
		fmt.Println("\n" + bold("Effects"))
	}
	for _, effect := range e.Effects {
		field(effect.Kind, effect.Target)
	}
	if len(e.Tiers) > 0 {
		fmt.Println("\n" + bold("Tiers"))
	}
	for _, tier := range e.Tiers {
		switch {
		case tier.Error != "":
			fmt.Printf("  %-13s %s\n", tier.Name, paint(call.Block, call.Printable(tier.Error)))
		case len(tier.Findings) == 0:
			fmt.Printf("  %-13s %s\n", tier.Name, paint(call.Off, "no objection"))
		}
		for _, f := range tier.Findings {
			fmt.Printf("  %-13s %s %s %s\n", tier.Name, paint(f.Level, f.Level.String()), call.Printable(f.RuleID), faint(call.Printable(f.Source)))
		}
	}
}
