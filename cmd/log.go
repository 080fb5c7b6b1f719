package cmd

import (
	"bufio"
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"intutic-gate/internal/journal"
)

func newLogCommand(a *app) *cobra.Command {
	var (
		follow bool
		limit  int
	)
	command := &cobra.Command{
		Use:   "log",
		Short: "Read the journal of decisions",
		Long: "List the gate's decisions, oldest first. With --json each is one line, as it is stored.\n\n" +
			"The list ends with the newest. It starts 50 before that, 10 with --follow, and at the\n" +
			"first that matches with --since or --json.",
		Example: "  intutic-gate log --since 2h --verdict block,hold\n  intutic-gate log --follow --project .",
		Args:    cobra.NoArgs,
	}
	flags, asJSON := addLogFilterFlags(command), addJSONFlag(command)
	command.Flags().BoolVarP(&follow, "follow", "f", false, "keep printing decisions as they are made")
	command.Flags().IntVarP(&limit, "limit", "n", 0, "print only the newest `N`")
	command.RunE = func(*cobra.Command, []string) error {
		filter, err := flags.filter(time.Now())
		switch {
		case err != nil:
			return err
		case limit < 0:
			return usageError{errors.New("--limit must be 0 or more")}
		case command.Flags().Changed("limit"):
		case !filter.Since.IsZero(), *asJSON && !follow:
			limit = everyEntry
		case follow:
			limit = 10
		default:
			limit = 50
		}
		if filter.Verdicts == nil {
			filter.Verdicts = []journal.Verdict{journal.Allow, journal.Ask, journal.Hold, journal.Block}
		}
		return a.listLog(filter, limit, follow, &logPrinter{out: bufio.NewWriter(os.Stdout), asJSON: *asJSON})
	}
	command.AddCommand(newLogShowCommand(a), newLogStatsCommand(a), newLogVerifyCommand(a))
	command.AddCommand(newFlushCommands(a)...)
	return command
}

const everyEntry = -1

// journalDir needs no sound settings: the journal is where one learns that they are broken.
func (a *app) journalDir() (string, error) {
	s, err := a.setUp()
	if s.config.StateDir == "" {
		return "", err
	}
	return journal.Dir(s.config.StateDir), nil
}

func (a *app) openJournal() (*journal.View, error) {
	dir, err := a.journalDir()
	if err != nil {
		return nil, err
	}
	return journal.Open(dir)
}

func (a *app) listLog(filter journal.Filter, limit int, follow bool, printer *logPrinter) error {
	const pollInterval = 200 * time.Millisecond
	view, err := a.openJournal()
	for ; err == nil; view, err = view.Next() {
		for e := range newestOf(view, filter, limit) {
			printer.print(e)
		}
		if err := errors.Join(printer.out.Flush(), finishReading(view)); err != nil {
			return err
		}
		if !follow {
			if printer.printed == 0 && !printer.asJSON {
				fmt.Fprintln(os.Stderr, "No decisions match.")
			}
			return nil
		}
		limit = everyEntry
		time.Sleep(pollInterval)
	}
	return err
}

// newestOf yields the last entries, oldest first.
func newestOf(view *journal.View, filter journal.Filter, limit int) iter.Seq[*journal.Entry] {
	if limit == everyEntry {
		return view.Oldest(filter)
	}
	var newest []*journal.Entry
	if limit > 0 {
		for e := range view.Newest(filter) {
			if newest = append(newest, e); len(newest) == limit {
				break
			}
		}
	}
	slices.Reverse(newest)
	return slices.Values(newest)
}

func finishReading(view *journal.View) error {
	if view.Unreadable > 0 {
		fmt.Fprintf(os.Stderr, "intutic-gate: skipped %s of the journal; intutic-gate log verify says where\n", counted(view.Unreadable, "damaged line"))
	}
	return view.Err()
}

// counted returns a number with its noun.
func counted[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
