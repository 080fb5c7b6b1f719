package cmd

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"intutic-gate/internal/atomicfile"
	"intutic-gate/internal/call"
	"intutic-gate/internal/imagecheck"
)

type approver func(*imagecheck.Allowlist, string) (imagecheck.Approval, error)

func newImagesApproveCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "approve REF@DIGEST...", Short: "Add images or remote sources to the allowlist",
		Example: "  intutic-gate images approve ghcr.io/acme/api@sha256:9f86…\n" +
			"  intutic-gate images approve --any-digest ghcr.io/acme/api\n" +
			"  intutic-gate images approve --source jetstack/cert-manager@v1.16.2",
		Args: cobra.MinimumNArgs(1), ValidArgsFunction: cobra.NoFileCompletions,
	}
	asJSON := addJSONFlag(command)
	anyDigest := command.Flags().Bool("any-digest", false, "approve every digest of a repository, such as one that CI builds")
	source := command.Flags().Bool("source", false, "approve a remote chart, base or manifest at a fixed version, unread")
	command.RunE = func(_ *cobra.Command, args []string) error {
		approve := approver((*imagecheck.Allowlist).Approve)
		switch {
		case *anyDigest && *source:
			return usageError{errors.New("--any-digest is for images and --source for sources; give one of them")}
		case *anyDigest:
			approve = (*imagecheck.Allowlist).ApproveAnyDigest
		case *source:
			approve = (*imagecheck.Allowlist).ApproveSource
		}
		s, checker, err := a.imageChecker()
		if err != nil {
			return err
		}
		file, approvals, err := approveAll(checker, s.config.StateDir, approve, args)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(struct {
				File      string                `json:"file"`
				Approvals []imagecheck.Approval `json:"approvals"`
			}{file, approvals})
		}
		printApprovals(file, approvals)
		return nil
	}
	return command
}

// approveAll changes the allowlist only if every name can be approved.
func approveAll(checker *imagecheck.Checker, stateDir string, approve approver, names []string) (file string, approvals []imagecheck.Approval, err error) {
	// Without a lock, the second of two approvals at once would drop the first.
	lock := atomicfile.NewLock(filepath.Join(stateDir, "images.lock"))
	if os.MkdirAll(stateDir, 0o700) == nil && lock.Lock() == nil {
		defer lock.Close()
	}
	list := imagecheck.NewAllowlist()
	if file = checker.FindAllowlist(checker.Dir); file == "" {
		file = newAllowlistPath(checker)
	}
	if checker.Disk.Exists(file) || checker.Disk.IsLink(file) {
		if list, err = imagecheck.LoadAllowlist(checker.Disk, file); err != nil {
			return "", nil, err
		}
	}
	for _, name := range names {
		approval, err := approve(list, name)
		if err != nil {
			return "", nil, err
		}
		approvals = append(approvals, approval)
	}
	if slices.ContainsFunc(approvals, func(a imagecheck.Approval) bool { return a.Changed }) {
		err = list.Save(file)
	}
	return file, approvals, err
}

func printApprovals(file string, approvals []imagecheck.Approval) {
	for _, approval := range approvals {
		verb := "Approved"
		if !approval.Changed {
			verb = "Already approved:"
		}
		fmt.Println(verb, call.Printable(approval.Approved), faint("in "+call.Printable(file)))
		if approval.Registry != "" {
			fmt.Println("Added", approval.Registry, "to registries_allowed")
		}
	}
}
