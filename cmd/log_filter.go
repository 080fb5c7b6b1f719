package cmd

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"intutic-gate/internal/journal"
)

// logFilterFlags choose entries of the journal.
type logFilterFlags struct {
	command                                       *cobra.Command
	since, until, rule, session, project, harness string
	verdicts                                      []string
}

var verdictNames = [...]string{"allow", "ask", "hold", "block", "ran"}

func addLogFilterFlags(command *cobra.Command) *logFilterFlags {
	f, flags := &logFilterFlags{command: command}, command.Flags()
	flags.StringVar(&f.since, "since", "", "from this `time`: 30m, 2h or 7d ago, a date, or a date and time")
	flags.StringVar(&f.until, "until", "", "before this `time`")
	flags.StringSliceVar(&f.verdicts, "verdict", nil, "only these `verdicts`: allow, ask, hold, block, or ran for results")
	flags.StringVar(&f.rule, "rule", "", "only calls that matched this rule `id`, family of rules or code")
	flags.StringVar(&f.session, "session", "", "only the session whose `id` starts so")
	flags.StringVar(&f.project, "project", "", "only calls made in or for this `folder`")
	flags.StringVar(&f.harness, "harness", "", "only calls from the harness of this `name`, or plain")
	_ = command.RegisterFlagCompletionFunc("verdict", cobra.FixedCompletions(verdictNames[:], cobra.ShellCompDirectiveNoFileComp))
	return f
}

func (f *logFilterFlags) filter(now time.Time) (journal.Filter, error) {
	home, _ := homeDir() // without it, ~ is an ordinary name
	filter := journal.Filter{
		Rule: strings.TrimSuffix(f.rule, "*"), Project: absolute(home, f.project), Harness: f.harness,
		Session: cmp.Or(f.session, f.command.Flag("session-id").Value.String()),
	}
	for _, name := range f.verdicts {
		if name = verdictName(name); !slices.Contains(verdictNames[:], name) {
			return filter, usageError{fmt.Errorf("--verdict is %.40q; use %s", name, strings.Join(verdictNames[:], ", "))}
		}
		filter.Verdicts = append(filter.Verdicts, journal.Verdict(name))
	}
	var err error
	filter.Since, filter.Until, err = parsePeriod(f.since, f.until, now)
	return filter, err
}

// verdictName takes the words that messages and other commands use for a verdict.
func verdictName(given string) string {
	switch name := strings.ToLower(strings.TrimSpace(given)); name {
	case "allowed":
		return "allow"
	case "held":
		return "hold"
	case "blocked", "deny", "denied":
		return "block"
	default:
		return name
	}
}

// parsePeriod reads --since and --until. One that is not given is the zero time.
func parsePeriod(sinceText, untilText string, now time.Time) (since, until time.Time, err error) {
	since, sinceErr := parseMoment("--since", sinceText, now)
	until, untilErr := parseMoment("--until", untilText, now)
	if !until.IsZero() && !since.Before(until) {
		untilErr = usageError{fmt.Errorf("--since %s is not before --until %s; swap them", sinceText, untilText)}
	}
	return since, until, cmp.Or(sinceErr, untilErr)
}

// parseMoment reads an age or a time, which is local unless it names a zone.
func parseMoment(flag, text string, now time.Time) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if daysAgo := slices.Index([]string{"today", "yesterday"}, strings.ToLower(text)); daysAgo >= 0 {
		return time.Date(now.Year(), now.Month(), now.Day()-daysAgo, 0, 0, 0, 0, now.Location()), nil
	}
	if age, err := time.ParseDuration(text); err == nil && age >= 0 {
		return now.Add(-age), nil
	}
	for unit, days := range map[string]int{"d": 1, "w": 7} {
		if n, err := strconv.ParseUint(strings.TrimSuffix(text, unit), 10, 16); err == nil && strings.HasSuffix(text, unit) {
			return now.AddDate(0, 0, -days*int(n)), nil
		}
	}
	for _, layout := range [...]string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if moment, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), now.Location()); err == nil {
			return moment, nil
		}
	}
	return time.Time{}, usageError{fmt.Errorf("%s is %.40q; give an age such as 30m, 2h or 7d, a date such as 2027-01-31, or a date and time such as 2027-01-31T14:30", flag, text)}
}
