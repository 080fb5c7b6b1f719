package cmd

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"intutic-gate/internal/call"
	"intutic-gate/internal/imagecheck"
	"intutic-gate/internal/place"
)

func newImagesInitCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "init [PATH...]", Short: "Write an allowlist from the project's manifests",
		Long: "Write an allowlist that approves the digests and the fixed remote sources that the\n" +
			"project's manifests, kustomizations, charts and Compose files name now, and list\n" +
			"the images that are still to be pinned.",
	}
	asJSON, chart := addJSONFlag(command), addChartFlags(command)
	force := command.Flags().Bool("force", false, "replace an allowlist that exists")
	allowTags := command.Flags().Bool("allow-tags", false, "admit a listed image by any tag but latest")
	command.RunE = func(command *cobra.Command, args []string) error {
		_, checker, err := a.imageChecker()
		if err != nil {
			return err
		}
		file := newAllowlistPath(checker)
		if checker.Disk.Exists(file) && !*force {
			return fmt.Errorf("%s exists; add to it with `intutic-gate images approve`, or replace it with --force", file)
		}
		if len(args) == 0 && checker.Places.Project == "" {
			return fmt.Errorf("%s is not in a project; change to one, or name the folders to read", checker.Dir)
		}
		in, err := chart.inspection(args, checker.Places.Project)
		if err != nil {
			return err
		}
		for _, name := range in.Paths {
			if !checker.Disk.Exists(name) {
				return fmt.Errorf("there is no %s; check the path", name)
			}
		}
		list, report, err := checker.Draft(command.Context(), in, !*allowTags)
		if err == nil {
			err = list.Save(file)
		}
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(struct {
				File      string                `json:"file"`
				Allowlist *imagecheck.Allowlist `json:"allowlist"`
				Problems  []imagecheck.Problem  `json:"problems"`
			}{file, list, report.Problems})
		}
		printDraft(file, list, report)
		return nil
	}
	return command
}

func newAllowlistPath(checker *imagecheck.Checker) string {
	return cmp.Or(checker.AllowlistPath, place.Join(cmp.Or(checker.Places.Project, checker.Dir), imagecheck.AllowlistName))
}

func printDraft(file string, list *imagecheck.Allowlist, report imagecheck.Report) {
	digests := 0
	for _, entry := range list.Images {
		digests += len(entry.Digests)
	}
	fmt.Printf("Wrote %s with %s and %s. Review it, and commit it.\n", call.Printable(file), counted(len(list.Images), "image"), counted(digests, "approved digest"))
	for _, source := range list.Sources {
		fmt.Println("Approved unread:", call.Printable(source))
	}
	if len(report.Problems) > 0 {
		fmt.Printf("\n%s\n", bold("An agent cannot deploy these yet:"))
		printImageProblems(report.Problems)
		fmt.Println("\nPin each image to a digest, then run `intutic-gate images approve IMAGE@DIGEST`.")
	}
}
