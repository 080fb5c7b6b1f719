package cmd

import (
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/fatih/color"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"intutic-gate/internal/call"
)

func addJSONFlag(command *cobra.Command) *bool {
	return command.Flags().Bool("json", false, "print JSON")
}

func printJSON(value any) error {
	text, err := json.Marshal(value, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	if err == nil {
		_, err = os.Stdout.Write(append(text, '\n'))
	}
	return err
}

// printTable aligns rows under a bold header. No cell can act on the terminal.
func printTable(header []string, rows [][]string) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{header}, rows...) {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = call.Printable(cell)
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	table.Flush()
	first, rest, _ := strings.Cut(text.String(), "\n")
	fmt.Print(bold(first), "\n", rest)
}

// printableLines is [call.Printable] for text that has lines of its own.
func printableLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = call.Printable(line)
	}
	return strings.Join(lines, "\n")
}

func bold(text string) string  { return color.New(color.Bold).Sprint(text) }
func faint(text string) string { return color.New(color.Faint).Sprint(text) }

// paint gives text the colour of a level: green for what runs, red for a block, yellow between.
func paint(level call.Level, text string) string {
	switch level {
	case call.Off:
		return color.GreenString("%s", text)
	case call.Block:
		return color.RedString("%s", text)
	default:
		return color.YellowString("%s", text)
	}
}
