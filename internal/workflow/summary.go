package workflow

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/call"
)

// outputLines returns the non-empty lines at both ends of a tool's output, trimmed and without colours.
func outputLines(output string) []string {
	const end, longestLine, longestJSON = 64 << 10, 1 << 10, 1 << 20
	if strings.HasPrefix(output, "{") && len(output) <= longestJSON {
		if object, err := call.ParseLenient([]byte(output)); err == nil {
			output = unwrapped(object, output)
		}
	}
	if len(output) > end {
		const start = 1 << 10 // enough for a harness's own header
		output = output[:start] + "\n" + output[len(output)-end:]
	}
	output = strings.ReplaceAll(output, "\r", "\n")
	lines := make([]string, 0, strings.Count(output, "\n")+1)
	for line := range strings.SplitSeq(output, "\n") {
		if line = strings.TrimSpace(withoutColours(line[:min(len(line), longestLine)])); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// unwrapped returns the text of a result that is a JSON object, after its exit code.
func unwrapped(result *call.Value, otherwise string) string {
	text := result.Get("output").Text() + result.Get("stdout").Text() + "\n" + result.Get("stderr").Text()
	for _, holder := range [...]*call.Value{result.Get("metadata"), result} {
		if code, ok := holder.Get("exit_code", "exitCode").Int(); ok {
			return "exit code " + strconv.Itoa(code) + "\n" + text
		}
	}
	if text == "\n" {
		return otherwise
	}
	return text
}

func withoutColours(line string) string {
	if !strings.Contains(line, "\x1b[") {
		return line
	}
	pieces := strings.Split(line, "\x1b[")
	for i, piece := range pieces[1:] {
		pieces[i+1] = piece[strings.IndexFunc(piece, func(r rune) bool { return '@' <= r && r <= '~' })+1:]
	}
	return strings.Join(pieces, "")
}

// statusIn finds an exit code that a harness has put in the output's header or
// on its last line. Elsewhere such words are the tests' own.
func statusIn(lines []string) call.Status {
	const header = 5
	status := call.Unknown
	for _, line := range slices.Concat(lines[:min(len(lines), header)], lines[max(len(lines)-1, 0):]) {
		for _, label := range [...]string{"exit code", "exit status", "process exited with code", "command exited with code"} {
			rest, labelled := strings.CutPrefix(strings.ToLower(line), label)
			code, err := strconv.Atoi(strings.Trim(rest, ": ."))
			switch {
			case !labelled || err != nil:
			case code != 0:
				return call.Failed
			default:
				status = call.Passed
			}
		}
	}
	return status
}

// A summary is what test runners say of a whole run.
type summary struct {
	passed, failed bool
	// empty is set where one found no test to run.
	empty bool
	// toolFailed is set for the complaint of make, npm or their like, which a
	// passing test may print too.
	toolFailed bool
}

// A summaryFormat is the lines of one runner, as wildcards for [shapeOf]. None starts with *.
type summaryFormat struct {
	// counted lines hold numbers with their words, such as "3 passed" or "Failures: 0".
	counted string
	// trails is set where the line before the counted one may report a failure that it leaves out.
	trails                            bool
	passed, failed, empty, toolFailed string
}

var summaryFormats = [...]summaryFormat{
	// pytest, with and without -q; unittest; tox.
	{counted: "=* in *s*=|# passed*in #.#s*|# failed*in #.#s*|# error*in #.#s*|# skipped*in #.#s*", empty: "=* no tests ran*|no tests ran in *", toolFailed: "FAIL Required test coverage*"},
	{counted: "Ran # test in *s|Ran # tests in *s", failed: "FAILED (*=*)", empty: "NO TESTS RAN", toolFailed: "evaluation failed :(*"},
	// jest and vitest.
	{counted: "Test Suites: # *|Test Files # *|Errors # error*", empty: "No tests found*|No test files found*", toolFailed: `Jest: *threshold*`},
	{counted: "Tests: # *|Tests # *", trails: true},
	// mocha, Node's own runner, bun, deno and Playwright.
	{counted: "# passing*|# failing|# pass|# fail|# passed (*)|# failed|ok ¦ # passed*|FAILED ¦ # passed*"},
	{counted: "ℹ pass #|ℹ fail #|♯ pass #|♯ fail #"},
	// go, gotestsum and cargo.
	{empty: "ok * [no tests to run]*|? * [no test files]|ok ¦ *", passed: "ok *", failed: "FAIL|FAIL *|--- FAIL:*", toolFailed: "not ok *"},
	{counted: "DONE # test*|test result: *|Summary [*] # test* run: *", failed: "test result: FAILED*", toolFailed: "error: test failed*|error: # target* failed*|error: could not compile*"},
	// rspec, minitest, ExUnit and PHPUnit.
	{counted: "# example*, # failure*|# runs, # assertions*|# test*, # failure*|# doctest*, # failure*|OK (# test*)", failed: "FAILURES!|ERRORS!", empty: "No tests executed!"},
	// Maven, Gradle, dotnet and CTest.
	{counted: "[*] Tests run: #, *|Tests run: #, *|Passed! - *|Failed! - *|#% tests passed, # tests failed out of #", empty: "No tests were found!!!"},
	{toolFailed: "BUILD FAILED*|[*] BUILD FAILURE|make*: *Error #|npm ERR! *|npm error *|ELIFECYCLE *|error Command failed*|error: Recipe * failed*"},
}

// readSummary takes lines from [outputLines]. cut says that lines may be missing before the first.
func readSummary(lines []string, cut bool) (s summary) {
	starts := summaryStarts()
	for i, line := range lines {
		// Most lines start like no summary does, and end here.
		first, _ := utf8.DecodeRuneInString(line)
		heads := starts[string(shapeOfRune(first))[0]]
		if !slices.ContainsFunc(heads, func(head string) bool { return startAlike(line, head) }) {
			continue
		}
		shape := shapeOf(line)
		if !slices.ContainsFunc(heads, func(head string) bool { return strings.HasPrefix(shape, head) }) {
			continue
		}
		for _, format := range summaryFormats {
			if fits(format.counted, shape) {
				passes, failures, counted := readCounts(line)
				inDoubt := format.trails && cut && i == 0
				s.passed = s.passed || passes > 0 && !inDoubt
				s.failed, s.empty = s.failed || failures > 0, s.empty || counted && passes == 0
			}
			empty := fits(format.empty, shape)
			s.passed, s.empty = s.passed || !empty && fits(format.passed, shape), s.empty || empty
			s.failed, s.toolFailed = s.failed || fits(format.failed, shape), s.toolFailed || fits(format.toolFailed, shape)
		}
	}
	return s
}

// summaryStarts returns the text before each wildcard's first *, by its first byte.
func summaryStarts() (starts [256][]string) {
	for _, f := range summaryFormats {
		for _, wildcards := range [...]string{f.counted, f.passed, f.failed, f.empty, f.toolFailed} {
			for wildcard := range strings.SplitSeq(wildcards, "|") {
				if head, _, _ := strings.Cut(wildcard, "*"); head != "" {
					starts[head[0]] = append(starts[head[0]], head)
				}
			}
		}
	}
	return starts
}

// startAlike compares the letters that a line starts with, which are the same in its shape.
func startAlike(line, head string) bool {
	for i := 0; i < min(len(line), len(head)) && 'A' <= line[i] && line[i] <= 'z'; i++ {
		if line[i] != head[i] {
			return false
		}
	}
	return true
}

func fits(wildcards, shape string) bool { return wildcards != "" && argv.OneOf(wildcards, shape) }

// shapeOf returns a line with one blank for any run of them, and # for each
// number. The characters that the formats use for themselves become look-alikes.
func shapeOf(line string) string {
	var shape strings.Builder
	shape.Grow(len(line))
	last := ' '
	for _, r := range line {
		if r = shapeOfRune(r); r != last || r != ' ' && r != '#' {
			shape.WriteRune(r)
		}
		last = r
	}
	return shape.String()
}

func shapeOfRune(r rune) rune {
	switch {
	case '0' <= r && r <= '9':
		return '#'
	case r == '#':
		return '♯'
	case r == '|':
		return '¦'
	case r == '\t':
		return ' '
	}
	return r
}

// readCounts reads "3 passed, 1 failed" and "Tests run: 4, Failures: 1" alike.
// counted is false for a line that says nothing of how many passed.
func readCounts(line string) (passes, failures int, counted bool) {
	sums := map[string]int{}
	line = strings.ReplaceAll(strings.ToLower(line), "tests failed", "failed")
	for piece := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(",;|", r) }) {
		words := strings.FieldsFunc(piece, func(r rune) bool { return strings.ContainsRune(" \t:(", r) })
		for i, word := range words {
			n, err := strconv.Atoi(word)
			switch {
			case err != nil:
			case i+1 < len(words):
				sums[meaningOf(words[i+1])] += n
			case i > 0:
				sums[meaningOf(words[i-1])] += n
			}
		}
	}
	passes, counted = sums["passed"]
	if total, given := sums["total"]; !counted {
		passes, counted = max(total-sums["failed"]-sums["skipped"], 0), given || sums["skipped"] > 0
	}
	return passes, sums["failed"], counted
}

func meaningOf(label string) string {
	switch strings.TrimRight(label, ").") {
	case "pass", "passed", "passing":
		return "passed"
	case "fail", "failed", "failing", "failure", "failures", "error", "errors":
		return "failed"
	case "skipped", "skips", "pending", "todo", "deselected":
		return "skipped"
	case "total", "test", "tests", "doctest", "doctests", "example", "examples", "run", "runs", "of":
		return "total"
	}
	return ""
}
