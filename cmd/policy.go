package cmd

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"intutic-gate/internal/atomicfile"
	"intutic-gate/internal/call"
	"intutic-gate/internal/policy"
)

func newPolicyCommand(a *app) *cobra.Command {
	group := newGroup("policy", "Write, check and inspect policy", newSyncCommands(a)...)
	group.AddCommand(newPolicyInitCommand(a), newPolicyValidateCommand(a), newPolicyListCommand(a), newPolicyTestCommand(a), newPolicyTrustCommand(a))
	return group
}

// policySources returns the settings, and where the policy for this folder comes from.
func (a *app) policySources() (*setup, policy.Sources, error) {
	s, err := a.setUp()
	if err != nil {
		return nil, policy.Sources{}, err
	}
	dir, err := workingDir()
	return s, s.gate().PolicySources(dir), err
}

// soundPolicy reads the policy afresh, and fails with every error in it.
func soundPolicy(sources policy.Sources) (*policy.Policy, error) {
	p, problems := policy.Validate(sources)
	var errs []error
	for _, problem := range problems {
		if !problem.Warning {
			errs = append(errs, errors.New(problem.String()))
		}
	}
	return p, errors.Join(errs...)
}

func newPolicyInitCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "init",
		Short: "Write a commented policy file to start from",
		Long: "Write a commented policy file, and beside it the JSON Schema that gives editors\n" +
			"completion. An existing policy file is left as it is, and its schema renewed.",
		Args: cobra.NoArgs,
	}
	scope := command.Flags().String("scope", "project", "whose policy: project or user")
	command.RunE = func(*cobra.Command, []string) error {
		_, sources, err := a.policySources()
		root, known := map[string]string{"project": sources.Project, "user": sources.Home}[*scope]
		switch {
		case err != nil:
			return err
		case !known:
			return usageError{fmt.Errorf("--scope is %.40q; it must be project or user", *scope)}
		case root == "":
			return errors.New("this folder is in no project; change to one, or give --scope user")
		}
		return writeStarterPolicy(root + "/.intutic/")
	}
	return command
}

func writeStarterPolicy(folder string) error {
	const shared = 0o644
	if err := atomicfile.Write(folder+policy.SchemaName, []byte(policy.Schema), shared); err != nil {
		return err
	}
	for _, name := range [...]string{"policy.yaml", "policy.yml"} {
		if _, err := os.Lstat(folder + name); err == nil {
			return fmt.Errorf("%s exists, and is left as it is; edit it, or move it away first", folder+name)
		}
	}
	if err := atomicfile.Write(folder+"policy.yaml", []byte(policy.Starter), shared); err != nil {
		return err
	}
	fmt.Printf("Wrote %s. Edit it, then run `intutic-gate policy test`.\n", call.Printable(folder+"policy.yaml"))
	return nil
}
