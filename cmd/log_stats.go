package cmd

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"intutic-gate/internal/call"
	"intutic-gate/internal/journal"
)

func newLogStatsCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "stats", Short: "Count verdicts and rules, and show the latency",
		Example: "  intutic-gate log stats --since 7d", Args: cobra.NoArgs,
	}
	flags, asJSON := addLogFilterFlags(command), addJSONFlag(command)
	top := command.Flags().Int("top", 10, "list the `N` rules that matched most")
	command.RunE = func(*cobra.Command, []string) error {
		filter, err := flags.filter(time.Now())
		if err != nil {
			return err
		} else if *top < 0 {
			return usageError{errors.New("--top must be 0 or more")}
		}
		view, err := a.openJournal()
		if err != nil {
			return err
		}
		defer view.Close()
		stats := journal.Summarise(view.Oldest(filter))
		if err := finishReading(view); err != nil {
			return err
		}
		if stats.Rules = stats.Rules[:min(len(stats.Rules), *top)]; *asJSON {
			return printJSON(stats)
		}
		printStats(stats)
		return nil
	}
	return command
}

func printStats(s *journal.Stats) {
	if s.Decisions == 0 {
		fmt.Println("No decisions match.")
		return
	}
	var harnesses []string
	for _, name := range slices.Sorted(maps.Keys(s.Harnesses)) {
		harnesses = append(harnesses, fmt.Sprint(call.Printable(name), " ", s.Harnesses[name]))
	}
	fmt.Println(bold(counted(s.Decisions, "decision")), "from", s.From.Local().Format(time.DateTime), "to", s.To.Local().Format(time.DateTime))
	fmt.Println("  Verdicts  ", describeVerdicts(s.Verdicts))
	fmt.Println("  Harnesses ", strings.Join(harnesses, ", "))
	fmt.Printf("  Latency    median %s, p95 %s, p99 %s, max %s\n", millis(s.Latency.Median), millis(s.Latency.P95), millis(s.Latency.P99), millis(s.Latency.Max))
	printRuleCounts(s.Rules)
}

func describeVerdicts(counts map[journal.Verdict]int) string {
	var parts []string
	for _, name := range verdictNames {
		if verdict := journal.Verdict(name); counts[verdict] > 0 && verdict != journal.Ran {
			parts = append(parts, fmt.Sprint(paint(verdict.Level(), name), " ", counts[verdict]))
		}
	}
	return strings.Join(parts, ", ")
}

func printRuleCounts(rules []*journal.RuleCount) {
	var rows [][]string
	for _, r := range rules {
		rows = append(rows, []string{r.Rule, strconv.Itoa(r.Calls), strconv.Itoa(r.Blocked), strconv.Itoa(r.Held), strconv.Itoa(r.Approved), strconv.Itoa(r.Warned)})
	}
	if rows != nil {
		fmt.Println()
		printTable([]string{"RULE", "CALLS", "BLOCKED", "HELD", "APPROVED", "WARNED"}, rows)
	}
}
