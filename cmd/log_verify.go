package cmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"intutic-gate/internal/call"
	"intutic-gate/internal/journal"
)

func newLogVerifyCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "verify",
		Short: "Check that no line of the journal was edited or removed",
		Long: "Check that no line of the journal was edited or removed, and exit 1 if one was.\n\n" +
			"Whoever can write the journal can also rewrite all of it. To notice that, keep the\n" +
			"last hash elsewhere, and give it to --anchor next time.",
		Args: cobra.NoArgs,
	}
	asJSON := addJSONFlag(command)
	anchor := command.Flags().String("anchor", "", "a `hash` from an earlier run, whose line must still be there")
	command.RunE = func(*cobra.Command, []string) error {
		dir, err := a.journalDir()
		if err != nil {
			return err
		}
		result, err := journal.Verify(dir, *anchor)
		switch {
		case err != nil:
		case *asJSON:
			err = printJSON(result)
		default:
			printVerification(result)
		}
		if err == nil && !result.Intact {
			return exitStatus(exitFailure)
		}
		return err
	}
	return command
}

func printVerification(v *journal.Verification) {
	for _, problem := range v.Problems {
		fmt.Println(call.Printable(problem.String()))
	}
	switch {
	case !v.Intact:
		fmt.Printf("%s: %s, and %s.\n", paint(call.Block, "The journal is damaged"), counted(len(v.Problems)+v.MoreProblems, "problem"), counted(v.Entries, "sound line"))
	case v.Entries == 0:
		fmt.Println("The journal is empty.")
	default:
		fmt.Printf("%s: %s, numbered %d to %d.\nLast hash: %s\n", paint(call.Off, "The journal is intact"), counted(v.Entries, "line"), v.First, v.Last, call.Printable(v.Hash))
	}
	if v.Waiting > 0 {
		fmt.Printf("%s found the journal busy, and will join the chain with the next call.\n", counted(v.Waiting, "decision"))
	}
}
