package cmd

import (
	"bufio"
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"intutic-gate/internal/call"
	"intutic-gate/internal/journal"
)

// A logPrinter writes entries as they come, so its columns have fixed widths.
type logPrinter struct {
	out     *bufio.Writer
	asJSON  bool
	printed int
}

func (p *logPrinter) print(e *journal.Entry) {
	const row, longestGist = "%-19s  %-18s  %s  %-8s  %s", 100
	if p.printed++; p.asJSON {
		fmt.Fprintf(p.out, "%s\n", e.Line())
		return
	}
	if p.printed == 1 {
		fmt.Fprintln(p.out, bold(fmt.Sprintf(row, "TIME", "DECISION", "VERDICT", "TOOL", "CALL")))
	}
	gist := cmp.Or(journal.Gist(e.Tool, e.Input), describeResult(e), e.Reason)
	fmt.Fprintf(p.out, row, e.Time.Local().Format(time.DateTime), call.Printable(e.ID),
		paint(e.Verdict.Level(), fmt.Sprintf("%-7s", call.Printable(string(e.Verdict)))),
		call.Printable(cmp.Or(e.Tool, "-")), call.Printable(call.Shorten(gist, longestGist)))
	rules := describeFindings(e)
	if e.Rule() != "" {
		rules = []string{e.Rule()}
	}
	if rules != nil {
		fmt.Fprint(p.out, "  ", faint("["+call.Printable(strings.Join(rules, ", "))+"]"))
	}
	fmt.Fprintln(p.out)
}

func describeResult(e *journal.Entry) string {
	if e.Result.ExitCode != nil {
		return fmt.Sprintf("%s, exit %d", e.Result.Status, *e.Result.ExitCode)
	}
	return e.Result.Status
}

func describeFindings(e *journal.Entry) (all []string) {
	for _, f := range e.Findings {
		if f.Refuses() && e.Verdict == journal.Allow {
			f.Level = "approved"
		}
		all = append(all, f.Level+": "+f.RuleID)
	}
	return all
}

func newLogShowCommand(a *app) *cobra.Command {
	command := &cobra.Command{Use: "show DECISION_ID", Short: "Show one decision in full", Args: cobra.ExactArgs(1)}
	asJSON := addJSONFlag(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		dir, err := a.journalDir()
		if err != nil {
			return err
		}
		e, err := journal.Find(dir, args[0])
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(e)
		}
		printEntry(e)
		return nil
	}
	return command
}

func printEntry(e *journal.Entry) {
	fmt.Println(paint(e.Verdict.Level(), bold(call.Printable(strings.ToUpper(string(e.Verdict))))), call.Printable(string(e.Code)))
	for _, field := range [...][2]string{
		{"Decision", e.ID}, {"Time", e.Time.Local().Format(time.RFC3339)}, {"Took", millis(e.Micros)},
		{"Reason", e.Reason}, {"Rule", e.RuleID}, {"Set in", e.Source}, {"Also", strings.Join(describeFindings(e), ", ")},
		{"Hold", e.HoldID}, {"Approved", strings.Join(e.Approvals, ", ")}, {"Incident", e.IncidentID},
		{"Harness", e.HarnessName()}, {"Session", e.Session}, {"Project", e.Project}, {"Folder", e.Dir},
		{"Tool", e.Tool}, {"Input", string(e.Input)}, {"Actions", strings.Join(e.Actions, " ")},
		{"Result", describeResult(e)}, {"Output", e.Result.Output},
	} {
		if field[1] != "" {
			fmt.Printf("  %-8s %s\n", field[0], call.Printable(field[1]))
		}
	}
}

func millis(micros int64) string { return fmt.Sprintf("%.2f ms", float64(micros)/1000) }
