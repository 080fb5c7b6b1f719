package cmd

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/call"
	"intutic-gate/internal/journal"
	"intutic-gate/internal/replay"
)

// replayedPrinter returns what prints each call as one line.
func replayedPrinter(out io.Writer, asJSON bool) func(*replay.Call) error {
	if asJSON {
		encoder := jsontext.NewEncoder(out, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
		return func(c *replay.Call) error { return json.MarshalEncode(encoder, c) }
	}
	return func(c *replay.Call) error {
		var notes []string
		if cause := cmp.Or(c.Fault, c.Rule); cause != "" {
			notes = append(notes, cause)
		}
		if c.Changed || c.Unsure {
			notes = append(notes, "was "+string(c.Was.Verdict))
		}
		_, err := fmt.Fprintf(out, "%s  %s\n", paint(c.Verdict.Level(), fmt.Sprintf("%-5s", c.Verdict)), describeReplayed(c, notes))
		return err
	}
}

func describeReplayed(c *replay.Call, notes []string) string {
	if c.Redacted {
		notes = append(notes, "redacted")
	}
	if c.Cut {
		notes = append(notes, "cut")
	}
	const longestGist = 100
	text := call.Printable(c.Tool + "  " + call.Shorten(journal.Gist(c.Tool, c.Input), longestGist))
	if notes != nil {
		text += call.Printable("  [" + strings.Join(notes, ", ") + "]")
	}
	return text + "  " + faint(call.Printable(c.FileLine()))
}

func printReplay(r *replay.Report) {
	printGroups("Changed", r.Changes)
	printGroups("Not comparable: the record lacks what decided these", r.Unsure)
	printGroups("Refused", r.Refusals)
	printGroups("Faults", r.Faults)

	fmt.Println(bold(counted(r.Calls, "call")), "replayed")
	field := func(name string, count int, value string) {
		if count > 0 {
			fmt.Printf("  %-11s %s\n", name, value)
		}
	}
	field("Verdicts", r.Calls, describeVerdicts(r.Verdicts))
	field("Changed", r.Compared, fmt.Sprintf("%d of %d", r.Changed, r.Compared))
	field("Faulted", r.Faulted, counted(r.Faulted, "call"))
	field("Redacted", r.Redacted, counted(r.Redacted, "call")+", judged without the secrets")
	field("Cut", r.Cut, counted(r.Cut, "call")+", judged without file bodies and long text")
	field("Skipped", r.Skipped, counted(r.Skipped, "line")+" with no call to decide")
	printUnreadable(os.Stdout, r)
	printRuleCounts(r.Rules)
}

func printGroups(title string, groups []*replay.Group) {
	if len(groups) == 0 {
		return
	}
	fmt.Println(bold(title))
	for _, g := range groups {
		move := paint(g.To.Level(), string(g.To))
		if g.From != "" {
			move = paint(g.From.Level(), call.Printable(string(g.From))) + " → " + move
		}
		fmt.Printf("  %s: %s, %s\n", call.Printable(g.Rule), move, counted(g.Count, "call"))
		for _, c := range g.Calls {
			fmt.Println("   ", describeReplayed(c, nil))
		}
		if more := g.Count - len(g.Calls); more > 0 && len(g.Calls) > 0 {
			fmt.Println("   ", faint(fmt.Sprintf("and %d more; --limit lists them", more)))
		}
	}
	fmt.Println()
}

func printUnreadable(out io.Writer, r *replay.Report) {
	if r.Unreadable > 0 {
		fmt.Fprintf(out, "  %-11s %s\n", "Unreadable", counted(r.Unreadable, "line"))
	}
	for _, p := range r.Problems {
		fmt.Fprintln(out, "   ", call.Printable(p.FileLine()+": "+p.Reason))
	}
}
