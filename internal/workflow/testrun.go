package workflow

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/call"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/shell"
)

// A Result is how a test run ended. Its values are stored.
type Result string

// The results. Only Passed meets a rule.
const (
	Passed  Result = "passed"
	Failed  Result = "failed"
	NoTests Result = "no_tests"
	// Running is a run whose end has not been reported.
	Running Result = "running"
	// Masked is a run whose exit status the command line hid.
	Masked Result = "masked"
	// Unreported is a run whose report had neither an exit status nor a summary.
	Unreported Result = "unreported"
)

// testRuns returns the programs that run tests, without those that another of them starts.
func (s *Subject) testRuns() []*effects.Run {
	if s.Analysis.Actions&effects.RunTests == 0 {
		return nil
	}
	var tests []*effects.Run
	within := map[*shell.Program]bool{}
	for _, run := range s.Analysis.Runs {
		isTest := run.Actions&effects.RunTests != 0
		if within[run.Program] = isTest || within[run.Parent]; isTest && !within[run.Parent] && !skipsTests(run) {
			tests = append(tests, run)
		}
	}
	return tests
}

// skipsTests recognises the uses of a test command that only list, build or skip the
// tests, and a script that the same line has just written.
func skipsTests(run *effects.Run) bool {
	const anywhere = "--help|--version|--list|-list|-list=*|--listTests|--list-tests|--collect-only|--co|--fixtures|--showConfig|--init|" +
		"--no-run|--notest|--dry-run|--show-only*|-DskipTests|-DskipTests=true|-Dmaven.test.skip|-Dmaven.test.skip=true"
	own := map[string]string{
		"go": "-c,-n", "make": "-n,-q,-t,-i|--ignore-errors", "gmake": "-n", "ctest": "-N", "tox": "-l|-a,list", "nox": "-l",
		"gradle": "-x=test|*:test", "gradlew": "-x=test|*:test", "vitest": "list", "cargo": "nextest list",
	}
	madeUp := run.Code != nil && run.Code.File != nil && run.Code.File.Written
	return madeUp || run.Args.Fits(own[run.Name()]) || slices.ContainsFunc(run.Program.Args, func(word string) bool { return argv.OneOf(anywhere, word) })
}

// result reads the call's outcome as that of its tests.
func (s *Subject) result(tests []*effects.Run) Result {
	exit, certain := shell.ExitCounts, false
	if len(s.Request.Commands) > 1 {
		exit = shell.ExitLost // the one status may be that of any of them
	}
	for _, test := range tests {
		if e := exitOf(test); e != shell.ExitCounts && exit != shell.ExitIgnored {
			exit = e
		}
		certain = certain || !test.Optional
	}
	output := s.withoutEchoes(tests, exit)
	status := s.Call.Outcome.Status
	if status == call.Unknown {
		status = statusIn(output)
	}
	shown, kept := s.outputShown(tests)
	const trimmed = 3 // a last line with no line end, and blank ones that a harness drops
	summary := readSummary(output, strings.Count(s.Call.Outcome.Output, "\n")+trimmed >= kept)
	vouched := status == call.Passed && exit == shell.ExitCounts
	switch {
	case status == call.Failed || summary.failed || summary.toolFailed && !vouched:
		return Failed
	case summary.empty && !summary.passed:
		return NoTests
	case vouched && certain, summary.passed && shown && exit != shell.ExitIgnored:
		return Passed
	case exit != shell.ExitCounts || !certain:
		return Masked
	}
	return Unreported
}

// exitOf adds what the programs around a test do with its status.
func exitOf(test *effects.Run) shell.Exit {
	const detaching, dropping = "setsid|tmux|screen|at|systemd-run|watch|watchexec|entr|nodemon", "find|gfind|bfs|fd|fdfind|script|concurrently"
	exit := test.Exit
	// A project's script may well set a status aside in order to return it later.
	if exit == shell.ExitIgnored && inScript(test) {
		exit = shell.ExitLost
	}
	for p := test.Parent; p != nil; p = p.Parent {
		detached := argv.OneOf("docker*|podman*", p.Name()) && slices.ContainsFunc(p.Args, func(word string) bool { return argv.OneOf("-d|-dt|-dit|-itd|--detach", word) })
		switch {
		case detached, argv.OneOf(detaching, p.Name()), p.Exit == shell.ExitIgnored && p.File == nil:
			return shell.ExitIgnored
		case argv.OneOf(dropping, p.Name()) && exit == shell.ExitCounts:
			exit = shell.ExitLost
		}
	}
	return exit
}

// withoutEchoes returns the output's lines, less those that the line prints whatever becomes of the tests.
func (s *Subject) withoutEchoes(tests []*effects.Run, exit shell.Exit) []string {
	echoed := map[string]bool{}
	for _, run := range s.Analysis.Runs {
		if run.PrintsKnown && !inScript(run) && (exit != shell.ExitCounts || run.Before(tests[len(tests)-1].Program)) {
			for line := range strings.Lines(run.Prints) {
				echoed[strings.TrimSpace(line)] = true
			}
		}
	}
	return slices.DeleteFunc(outputLines(s.Call.Outcome.Output), func(line string) bool { return echoed[line] })
}

// outputShown reports whether the end of each test's output is in the call's
// own, and how many of its lines are kept. Most filters could drop a failure.
func (s *Subject) outputShown(tests []*effects.Run) (shown bool, kept int) {
	kept = math.MaxInt
	carries, reached := map[*shell.Program]*effects.Run{}, map[*effects.Run]bool{}
	for _, test := range tests {
		carries[test.Program], reached[test] = test, test.Shown
	}
	for _, run := range s.Analysis.Runs {
		if test := carries[run.Parent]; test != nil {
			carries[run.Program] = test
		}
		if !argv.OneOf("tail|gtail|tee|cat", run.Name()) || carries[run.Program] != nil {
			continue
		}
		input := run.Stdin
		for _, file := range run.Args.Operands {
			if run.Name() != "tee" {
				input += s.Analysis.Script.Content(run.Program, file)
			}
		}
		for _, unknown := range s.Analysis.Script.Unknowns(input) {
			if test := carries[unknown.From]; test != nil {
				carries[run.Program], reached[test] = test, reached[test] || run.Shown
				if strings.HasSuffix(run.Name(), "tail") {
					kept = min(kept, linesKept(run.Program.Args[1:]))
				}
			}
		}
	}
	return !slices.ContainsFunc(tests, func(test *effects.Run) bool { return !reached[test] }), kept
}

// linesKept returns how many last lines tail prints, or 0 if it goes by something else.
func linesKept(args []string) int {
	if len(args) == 0 {
		return 10
	}
	count := strings.TrimPrefix(strings.TrimPrefix(strings.Join(args, ""), "-n"), "--lines=")
	n, _ := strconv.ParseUint(strings.TrimPrefix(count, "-"), 10, 16)
	return int(n)
}
