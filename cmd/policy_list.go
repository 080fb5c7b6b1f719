package cmd

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"intutic-gate/internal/call"
	"intutic-gate/internal/policy"
)

func newPolicyListCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "list",
		Short: "Show each rule in force here, and where it was set",
		Args:  cobra.NoArgs,
	}
	asJSON := addJSONFlag(command)
	command.RunE = func(*cobra.Command, []string) error {
		s, sources, err := a.policySources()
		if err != nil {
			return err
		}
		gate := s.gate()
		hidden := gate.HidesRules()
		if hidden {
			sources.Team = policy.TeamSource{}
		}
		p, err := soundPolicy(sources)
		if err != nil {
			return err
		}
		entries := p.List()
		if problem := gate.Snapshot().Problem(); problem != "" {
			fmt.Fprintln(os.Stderr, "Every MCP tool is refused, because "+call.Printable(problem)+".")
		}
		if hidden {
			fmt.Fprintln(os.Stderr, "The workspace keeps its own rules from view, so they are not listed.")
		} else {
			entries = gate.WorkspaceEntries(entries)
		}
		if *asJSON {
			return printJSON(entries)
		}
		printPolicy(entries, sources)
		return nil
	}
	return command
}

func printPolicy(entries []policy.Entry, sources policy.Sources) {
	const longestMatch = 100
	rows := make([][]string, len(entries))
	for i, e := range entries {
		if e.Matches == "" {
			e.Matches = e.Reason
		}
		rows[i] = []string{e.ID, e.Action, shortPath(e.Source, sources), call.Shorten(e.Matches, longestMatch)}
	}
	printTable([]string{"RULE", "ACTION", "SET IN", "MATCHES"}, rows)
	if slices.ContainsFunc(entries, func(e policy.Entry) bool { return e.Action == policy.Untrusted }) {
		fmt.Println("\nUntrusted entries loosen a rule, and count only after `intutic-gate policy trust`.")
	}
}

// shortPath starts a path from the project, or from ~.
func shortPath(file string, sources policy.Sources) string {
	if rest, inside := strings.CutPrefix(file, sources.Project+"/"); inside && sources.Project != "" {
		return rest
	}
	if rest, inside := strings.CutPrefix(file, sources.Home+"/"); inside {
		return "~/" + rest
	}
	return file
}
