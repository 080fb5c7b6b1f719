package cmd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"intutic-gate/internal/call"
	"intutic-gate/internal/holds"
)

func newDecisionListCommand(a *app) *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "List the calls that wait for a review", Args: cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions}
	all, asJSON := command.Flags().Bool("all", false, "list reviewed and expired holds too"), addJSONFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		return a.atDesk(func(desk *holds.Desk) error {
			list, err := desk.List(command.Context(), *all)
			if err != nil {
				return err
			}
			if desk.Client != nil && len(list) >= holds.MaxListed {
				command.PrintErrf("Only the first %d holds of the control plane are listed.\n", holds.MaxListed)
			}
			switch {
			case *asJSON:
				return printJSON(list)
			case len(list) > 0:
				printHolds(list)
			case *all:
				fmt.Println("No call has been held.")
			default:
				fmt.Println("No call is waiting for a review.")
			}
			return nil
		})
	}
	return command
}

func newDecisionShowCommand(a *app) *cobra.Command {
	command := &cobra.Command{Use: "show ID", Short: "Show a held call in full", Args: cobra.ExactArgs(1), ValidArgsFunction: a.completeHolds(true)}
	asJSON := addJSONFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		return a.atDesk(func(desk *holds.Desk) error {
			h, err := desk.Find(command.Context(), args[0])
			if err != nil {
				return err
			}
			if *asJSON {
				return printJSON(h)
			}
			printHold(h)
			return nil
		})
	}
	return command
}

func printHolds(list []*holds.Hold) {
	var rows [][]string
	for _, h := range list {
		rows = append(rows, []string{h.ID, string(h.Status), age(h.CreatedAt), cmp.Or(asker(h), "-"), cmp.Or(h.Dir, "-"), h.RuleID, summary(h.Request)})
	}
	printTable([]string{"ID", "STATUS", "AGE", "ASKED BY", "FOLDER", "RULE", "CALL"}, rows)
}

func printHold(h *holds.Hold) {
	printField("Hold", h.ID)
	printField("Status", standing(h))
	printField("Review note", h.ReviewReason)
	printField("Rule", h.RuleID)
	printField("Reason", h.Reason)
	printField("Asked by", asker(h))
	printField("Session", h.SessionID)
	if h.Attempts > 1 {
		printField("Asked", fmt.Sprintf("%s, %d times in all", localTime(h.CreatedAt), h.Attempts))
	} else {
		printField("Asked", localTime(h.CreatedAt))
	}
	printField("Folder", h.Dir)
	printField("Cluster", strings.Join(h.Clusters, ", "))
	printField("Control plane", h.Server)
	printField("Tool", h.Tool)
	printArguments(h.Input)
}

func printField(name, value string) {
	if value != "" {
		fmt.Println(faint(fmt.Sprintf("%-13s", name)), call.Printable(value))
	}
}

// printArguments keeps a script's lines, behind a bar so that none can pose as a field.
func printArguments(input jsontext.Value) {
	arguments, err := call.ParseLenient(input)
	if err != nil {
		return
	}
	members := []*call.Value{arguments}
	if arguments.IsObject() {
		members = slices.Collect(arguments.Items())
	}
	for _, member := range members {
		text := member.Text()
		if !member.IsString() {
			text = string(member.AppendJSON(nil))
		}
		fmt.Println(faint("  " + call.Printable(cmp.Or(member.Name(), "arguments"))))
		for line := range strings.SplitSeq(text, "\n") {
			fmt.Println(faint("  │"), call.Printable(line))
		}
	}
}

// standing says how far a hold has come, such as "approved by ana for one call, until …".
func standing(h *holds.Hold) string {
	text := string(h.Status)
	if h.Reviewer != "" {
		if h.Status == holds.Used || h.Status == holds.Expired {
			text += ", approved"
		}
		text += " by " + h.Reviewer
	}
	if h.Once && h.Status != holds.Rejected && h.Status != holds.Pending {
		text += " for one call"
	}
	if h.Status == holds.Approved && !h.ExpiresAt.IsZero() {
		text += ", until " + localTime(h.ExpiresAt)
	}
	return text
}

func asker(h *holds.Hold) string {
	if h.User != "" && h.Harness != "" {
		return h.User + " (" + h.Harness + ")"
	}
	return cmp.Or(h.User, h.Harness, call.Shorten(h.SessionID, 16))
}

// summary is the call in one short line.
func summary(h holds.Request) string {
	const width = 72
	arguments, _ := call.ParseLenient(h.Input) // a hold may have none
	if line := arguments.Get("command", "cmd").Text(); line != "" && call.IsShellTool(strings.ToLower(h.Tool)) {
		return call.Shorten(line, width)
	}
	return call.Shorten(strings.TrimSpace(h.Tool+" "+string(h.Input)), width)
}

func localTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Local().Format("2006-01-02 15:04:05 MST")
}

func age(since time.Time) string {
	const day = 24 * time.Hour
	switch elapsed := max(time.Since(since), 0); {
	case since.IsZero():
		return "-"
	case elapsed < time.Minute:
		return fmt.Sprintf("%ds", elapsed/time.Second)
	case elapsed < time.Hour:
		return fmt.Sprintf("%dm", elapsed/time.Minute)
	case elapsed < day:
		return fmt.Sprintf("%dh", elapsed/time.Hour)
	default:
		return fmt.Sprintf("%dd", elapsed/day)
	}
}
