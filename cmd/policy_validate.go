package cmd

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"intutic-gate/internal/call"
	"intutic-gate/internal/eval"
	"intutic-gate/internal/policy"
	"intutic-gate/internal/team"
)

type validation struct {
	Valid    bool             `json:"valid"`
	Files    []string         `json:"files"`
	Problems []policy.Problem `json:"problems"`
}

func newPolicyValidateCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "validate [FILE…]",
		Short: "Check policy files and SOPs",
		Long: "Check the given policy files and SOPs, or else all that apply in this folder.\n" +
			"An error, for which the gate refuses every call, exits 1. A warning does not.\n" +
			"For a FILE that `serve` could read, warnings name what Intutic SDK gates do not get.",
	}
	asJSON := addJSONFlag(command)
	asTeams := command.Flags().Bool("team", false, "check every policy file as a team's, even one in a .intutic folder")
	command.RunE = func(_ *cobra.Command, files []string) error {
		_, sources, err := a.policySources()
		if err != nil {
			return err
		}
		return validate(eachPolicy(sources, files), *asTeams).report(*asJSON)
	}
	return command
}

// eachPolicy makes each named file a policy by itself. With none, the policy is the one in force.
func eachPolicy(inForce policy.Sources, files []string) []policy.Sources {
	if len(files) == 0 {
		return []policy.Sources{inForce}
	}
	each := make([]policy.Sources, len(files))
	for i, file := range files {
		each[i] = inForce
		each[i].Only, each[i].Team = absolute(inForce.Home, file), policy.TeamSource{}
	}
	return each
}

func validate(policies []policy.Sources, asTeams bool) validation {
	var v validation
	for _, sources := range policies {
		p, problems := policy.Validate(sources)
		v.Problems = append(v.Problems, problems...)
		for _, f := range p.Files {
			v.Files = append(v.Files, f.Path)
			if asTeams && !f.IsTeams() || f.Path == sources.Only && (f.Served.IsSet() || !strings.Contains(f.Path, "/.intutic/")) {
				v.Problems = append(v.Problems, teamProblems(f.Path)...)
			}
		}
	}
	v.Valid = !slices.ContainsFunc(v.Problems, func(p policy.Problem) bool { return !p.Warning })
	return v
}

// report prints the findings, and fails if one is an error.
func (v validation) report(asJSON bool) (err error) {
	if asJSON {
		err = printJSON(v)
	} else {
		v.print()
	}
	if err == nil && !v.Valid {
		return exitStatus(exitFailure)
	}
	return err
}

// teamProblems checks a sound policy file as `serve` would read it.
func teamProblems(file string) []policy.Problem {
	if strings.EqualFold(path.Ext(file), ".md") {
		return nil
	}
	served, err := team.Read(file, eval.BuiltInIDs())
	if err != nil {
		return []policy.Problem{{File: file, Message: "`serve` cannot read it: " + err.Error(), Warning: true}}
	}
	return served.Gaps()
}

func (v validation) print() {
	for _, problem := range v.Problems {
		label := paint(call.Block, "error")
		if problem.Warning {
			label = paint(call.Warn, "warning")
		}
		fmt.Printf("%s: %s\n", label, call.Printable(problem.String()))
	}
	for _, file := range v.Files {
		fmt.Printf("%s: %s\n", paint(call.Off, "valid"), call.Printable(file))
	}
	if len(v.Files)+len(v.Problems) == 0 {
		fmt.Println("No policy file applies here, only the built-in rules. `intutic-gate policy init` writes one.")
	}
}
