package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"intutic-gate/internal/call"
	"intutic-gate/internal/imagecheck"
)

func newImagesCheckCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "check [PATH...]", Short: "Check manifests against the allowlist, as in CI",
		Long: "Check the manifests, kustomizations, charts and Compose files at each PATH (default: this\n" +
			"folder; - is stdin). Exit 1 if an image is not approved or a file cannot be read.",
		Example: "  intutic-gate images check --format github deploy/\n" +
			"  helm template api ./chart -f prod.yaml | intutic-gate images check -",
	}
	formats := []string{"text", "json", "sarif", "github"}
	asJSON, chart := addJSONFlag(command), addChartFlags(command)
	format := command.Flags().String("format", "text", "text, json, sarif or github")
	_ = command.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	command.RunE = func(command *cobra.Command, args []string) error {
		if !slices.Contains(formats, *format) {
			return usageError{fmt.Errorf("there is no format %q; use %s", *format, strings.Join(formats, ", "))}
		}
		if *asJSON {
			*format = "json"
		}
		_, checker, err := a.imageChecker()
		if err != nil {
			return err
		}
		in, err := chart.inspection(args, checker.Dir)
		if err != nil {
			return err
		}
		if *format == "sarif" || *format == "github" {
			// Code hosts look for a file from the repository's root.
			checker.NameFrom = checker.Disk.Repository(checker.Dir)
		}
		report, err := checker.Inspect(command.Context(), in)
		switch {
		case errors.Is(err, imagecheck.ErrNoAllowlist):
			return fmt.Errorf("%w (%s); create one with `intutic-gate images init`", err, imagecheck.AllowlistName)
		case err != nil:
			return err
		case report.Read == 0:
			return fmt.Errorf("found no manifest, kustomization, chart or Compose file in %s; check the path", cmp.Or(strings.Join(args, ", "), "this folder"))
		}
		if err := a.printImageReport(report, *format); err != nil || len(report.Problems) == 0 {
			return err
		}
		return exitStatus(exitFailure)
	}
	return command
}

func (a *app) printImageReport(report imagecheck.Report, format string) error {
	for _, warning := range report.Warnings {
		fmt.Fprintln(os.Stderr, "intutic-gate: in the allowlist,", call.Printable(warning))
	}
	switch format {
	case "json":
		return printJSON(report)
	case "sarif":
		return printJSON(report.SARIF(a.version))
	case "github":
		for _, p := range report.Problems {
			fmt.Println(p.Annotation())
		}
	default:
		printImageProblems(report.Problems)
	}
	outcome := paint(call.Off, "no problems")
	if len(report.Problems) > 0 {
		outcome = paint(call.Block, counted(len(report.Problems), "problem"))
	}
	fmt.Printf("Checked %s: %s.\n", counted(report.Images, "image"), outcome)
	return nil
}

func printImageProblems(problems []imagecheck.Problem) {
	for _, p := range problems {
		at := ""
		if p.File != "" {
			at = bold(p.Where()) + ": "
		}
		fmt.Printf("%s%s: %s\n", at, paint(call.Block, string(p.Code)), call.Printable(p.Advice()))
	}
}
