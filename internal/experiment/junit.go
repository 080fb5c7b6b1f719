package experiment

import (
	"encoding/xml"
	"fmt"
	"strings"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Seconds  string      `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	Failure *junitNote `xml:"failure"`
	Error   *junitNote `xml:"error"`
	Skipped *junitNote `xml:"skipped"`
	Output  string     `xml:"system-out,omitempty"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
}

// JUnit returns the report as JUnit XML: a case for the score, and one for each
// probe. A probe's case fails only in a run that fails, so that a CI server
// which reads the file agrees with the exit status.
func (r *Report) JUnit(minScore float64) ([]byte, error) {
	suite := junitSuite{Name: "chaos." + r.Experiment, Tests: 1 + len(r.Probes)}
	overall, shortfall := junitCase{Name: "score", Class: suite.Name}, r.Verdict.Shortfall(minScore)
	lines := r.Warnings
	if score := r.Verdict.Score; score != nil {
		lines = append([]string{fmt.Sprintf("score %.1f", *score)}, lines...)
	}
	switch overall.Output = strings.Join(lines, "\n"); {
	case r.Verdict.Kind == Invalid:
		overall.Error, suite.Errors = &junitNote{shortfall}, 1
	case shortfall != "":
		overall.Failure, suite.Failures = &junitNote{shortfall}, 1
	}
	suite.Cases = append(suite.Cases, overall)
	for _, p := range r.Probes {
		c := junitCase{Name: p.ID, Class: suite.Name, Output: fmt.Sprintf("passed %d of %d, with weight %d", p.Passes, p.Evaluated, p.Weight)}
		switch {
		case p.Evaluated == 0:
			c.Skipped, c.Output = &junitNote{"not evaluated"}, ""
			suite.Skipped++
		case p.Passes < p.Evaluated && shortfall != "":
			c.Failure = &junitNote{c.Output}
			suite.Failures++
		}
		suite.Cases = append(suite.Cases, c)
	}
	seconds := 0.0
	for _, rep := range r.Repetitions {
		seconds += rep.Seconds
	}
	suite.Seconds = fmt.Sprintf("%.1f", seconds)
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	return []byte(xml.Header + string(text) + "\n"), err
}
