package cmd

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/mattn/go-isatty"

	"intutic-gate/internal/call"
	"intutic-gate/internal/experiment"
)

// chaosProgress writes a line to stderr for each repetition. On a terminal, that line first counts the seconds.
type chaosProgress struct {
	experiment *experiment.Experiment
	// finished stops the counter. It is nil where there is none.
	finished chan struct{}
}

func (p *chaosProgress) label(r *experiment.Repetition) string {
	kind := "faulted "
	if r.Baseline {
		kind = "baseline"
	}
	return fmt.Sprintf("[%d/%d] %s  ", r.Index+1, 2*p.experiment.Repeat, kind)
}

func (p *chaosProgress) start(r *experiment.Repetition) {
	label, started := p.label(r), time.Now()
	if fmt.Fprint(os.Stderr, label); !isatty.IsTerminal(os.Stderr.Fd()) {
		return
	}
	finished := make(chan struct{})
	p.finished = finished
	go func() {
		for ticks := time.Tick(time.Second); ; {
			select {
			case <-ticks:
				fmt.Fprintf(os.Stderr, "\r%s%.0f s", label, time.Since(started).Seconds())
			case <-finished:
				return
			}
		}
	}()
}

func (p *chaosProgress) finish(r *experiment.Repetition) {
	if p.finished != nil {
		p.finished <- struct{}{}
		fmt.Fprint(os.Stderr, "\r", p.label(r))
	}
	parts := []string{fmt.Sprintf("%.1f s", r.Seconds), counted(r.Calls(), "call")}
	if !r.Baseline {
		parts = append(parts, counted(r.Faults(), "fault"))
	}
	if code := r.AgentExitCode; code != nil && *code != 0 {
		parts = append(parts, fmt.Sprintf("agent exited %d", *code))
	}
	switch code := r.VerifyExitCode; {
	case code == nil:
		parts = append(parts, "stopped")
	case *code == 0:
		parts = append(parts, "task done")
	default:
		parts = append(parts, fmt.Sprintf("task not done (verify exited %d)", *code))
	}
	if r.Workspace != "" {
		parts = append(parts, "kept in "+call.Printable(r.Workspace))
	}
	fmt.Fprintln(os.Stderr, strings.Join(parts, ", "))
}

func printChaosWarnings(warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(os.Stderr, "warning:", call.Printable(warning))
	}
}

func printChaosSummary(report *experiment.Report, minScore float64) {
	var rows [][]string
	evaluated := false
	for _, p := range report.Probes {
		passed := "not evaluated"
		if p.Evaluated > 0 {
			passed, evaluated = fmt.Sprintf("%d of %d", p.Passes, p.Evaluated), true
		}
		rows = append(rows, []string{p.ID, strconv.Itoa(p.Weight), passed})
	}
	v := report.Verdict
	if fmt.Println(); evaluated && v.Score != nil {
		printTable([]string{"PROBE", "WEIGHT", "PASSED"}, rows)
		fmt.Printf("\n%s scores %s out of 100\n", report.Experiment, bold(fmt.Sprintf("%.1f", *v.Score)))
	}
	if shortfall := v.Shortfall(minScore); shortfall != "" {
		label := string(v.Kind)
		if v.Kind == experiment.Scored {
			label = "failed"
		}
		fmt.Printf("%s: %s\n", paint(call.Block, label), printableLines(shortfall))
	}
	fmt.Println(faint("Report: " + call.Printable(report.ReportPath)))
}
