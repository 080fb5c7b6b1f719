package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
)

// report prints the Markdown table, then every wrong answer, and returns how many rows do not hold.
func (p *plan) report(w io.Writer) (missed int) {
	line := func(cells []string) { fmt.Fprintf(w, "| %s |\n", strings.Join(cells, " | ")) }
	header := []string{"Work", "At most", "Measured", "Base", "Ratio", "Holds"}
	for _, other := range p.peers {
		header = append(header, strings.ReplaceAll(other.name, "|", `\|`))
	}
	line(header)
	fmt.Fprintln(w, strings.Repeat("|---", len(header))+"|")
	for _, r := range p.rows {
		figures, holds := p.judge(r)
		if !holds {
			missed++
		}
		cells := append([]string{r.name, r.target()}, figures...)
		for _, j := range p.peerJobs[r.work] {
			cells = append(cells, peerCell(j, r.measure))
		}
		line(append(cells, make([]string, len(header)-len(cells))...))
	}

	told := map[*job]bool{}
	for _, r := range p.rows {
		for _, j := range p.jobsOf(r) {
			if j.err != nil && !told[j] {
				fmt.Fprintf(w, "\n- %s (%s): %v\n", r.name, j.argv[0], j.err)
				told[j] = true
			}
		}
	}
	return missed
}

// judge returns a row's cells from Measured to Holds.
func (p *plan) judge(r row) (cells []string, holds bool) {
	work, base := p.ours[r.work], p.ours[r.base]
	if work.err != nil || base != nil && base.err != nil {
		return []string{"", "", "", "**no: wrong answer**"}, false
	}
	value := work.median(r.measure)
	cells = []string{r.measure.format(value), "", "", "**no**"}
	if base != nil {
		value /= base.median(r.measure)
		cells[1], cells[2] = r.measure.format(base.median(r.measure)), formatRatio(value)
	}
	if holds = value <= r.limit; holds {
		cells[3] = "yes"
	}
	return cells, holds
}

func (r row) target() string {
	if r.base == nil {
		return r.measure.format(r.limit)
	}
	return formatRatio(r.limit) + " " + r.base.label
}

func peerCell(j *job, m measure) string {
	if j.err != nil {
		return "failed"
	}
	return m.format(j.median(m)) + ", " + verdict(j.last)
}

func (m measure) format(value float64) string {
	switch {
	case m == peakMemory:
		return fmt.Sprintf("%.1f MiB", value/mebibyte)
	case value < 0.0005:
		return fmt.Sprintf("%.1f µs", value*1e6)
	}
	return fmt.Sprintf("%.2f ms", value*1e3)
}

func formatRatio(ratio float64) string {
	if ratio < 0.1 {
		return fmt.Sprintf("1/%.0f×", 1/ratio)
	}
	return fmt.Sprintf("%.3g×", ratio)
}

// describeMachine names the hardware and the versions behind the figures.
func describeMachine(gate string) string {
	cpu := firstLine("sysctl", "-n", "machdep.cpu.brand_string")
	info, _ := os.ReadFile("/proc/cpuinfo") // only Linux has it
	if model := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); model != nil {
		cpu = string(model[1])
	}
	return fmt.Sprintf("CPU: %s, %d cores, %s/%s. Gate: %s. Go: %s. Node.js: %s.", cpu, runtime.NumCPU(),
		runtime.GOOS, runtime.GOARCH, firstLine(gate, "version"), runtime.Version(), firstLine("node", "--version"))
}

func firstLine(program string, args ...string) string {
	output, err := exec.Command(program, args...).Output()
	if err != nil {
		return "unknown"
	}
	line, _, _ := strings.Cut(string(output), "\n")
	return line
}
