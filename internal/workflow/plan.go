package workflow

import (
	"slices"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/call"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/secrets"
	"intutic-gate/internal/shell"
)

// A Standing is where a session's plan stands.
type Standing struct {
	// Approved is set while a plan is in force, and Steps are then its own.
	Approved bool
	Steps    []Step
	// News tells the agent of a plan that waits, was rejected or cannot be read.
	News string
	// Waiting is set where a new plan would not help.
	Waiting bool
}

func (s *Subject) checkPlan(rule Rule, session Session) *call.Finding {
	if session.Plan == nil || s.needsNoPlan() {
		return nil
	}
	standing := session.Plan()
	f := &call.Finding{Code: CodeNotApproved, Scope: call.Scope{Tools: []string{s.Call.Tool}}, Reason: "this work needs an approved plan"}
	if standing.Approved {
		if !rule.Strict {
			return nil
		}
		what, paths := s.offPlan(standing.Steps)
		if what == "" {
			return nil
		}
		f.Code, f.Scope.Paths, f.Reason = CodeOffPlan, paths, "the approved plan has no step for "+what
	}
	if len(s.Analysis.Runs) > 0 && !standing.Approved && !s.readsByShell() {
		f.Reason += ". Until then, look at files with the tools that read and search, not with the shell"
	}
	if standing.News != "" {
		f.Reason += ". " + standing.News
	}
	if !standing.Waiting {
		f.Reason += ". " + s.captureAdvice(standing.Approved)
	}
	return f
}

func (s *Subject) captureAdvice(replaces bool) string {
	advice, command := "Capture one", "intutic-gate plan capture"
	if replaces {
		advice = "Keep to the plan, or capture a whole new one"
	}
	if s.Call.SessionID != "" {
		command += " --session-id " + shell.Quote(call.Shorten(s.Call.SessionID, longestPath))
	}
	return advice + " with the shell command `echo '" + `[{"tool":"Edit","paths":["src/"],"description":"…"},{"tool":"Bash","command":"npm test"}]` +
		"' | " + command + "`, naming each tool, path and command that you need, then ask the user to approve it"
}

// needsNoPlan reports whether the call only looks at files, talks to the user, or puts up a plan.
func (s *Subject) needsNoPlan() bool {
	const looking = "read|readfile|read_file|read_files|read_many_files|view|cat|open_file|glob|grep|grep_search|search_file_content|file_search|rg|" +
		"ls|list|list_dir|list_directory|list_files|search|search_files|codebase_search|toolsearch"
	const planning = "todowrite|todoread|todo_write|write_todos|update_todo|update_plan|taskcreate|taskupdate|tasklist|taskget|" +
		"enterplanmode|exitplanmode|enter_plan_mode|exit_plan_mode|askuserquestion|ask_user|question|request_user_input|report_intent"
	if isMCP(s.Call) || len(s.changes()) > 0 {
		return false
	}
	runs := s.Analysis.Runs
	if len(runs) == 0 {
		return s.Analysis.Actions == 0 && slices.ContainsFunc(s.Call.Names(), func(name string) bool { return argv.OneOf(looking+"|"+planning, strings.ToLower(name)) })
	}
	return (s.readsByShell() || slices.ContainsFunc(runs, isPlanCommand)) && s.Analysis.Actions == 0 &&
		!slices.ContainsFunc(runs, func(run *effects.Run) bool { return !onlyLooks(run) })
}

// readsByShell reports whether the harness has no tool but its shell to read and search files with.
func (s *Subject) readsByShell() bool { return s.Call.Harness == "codex" }

func isPlanCommand(run *effects.Run) bool {
	return run.Name() == "intutic-gate" && run.Args.Fits("plan capture|show|list,plan $") && (run.Code == nil || run.Code.Language == shell.Native)
}

// isMCP reports whether a server chose the tool's name, which then says nothing of what it does.
func isMCP(c *call.Call) bool {
	return slices.ContainsFunc(c.Names(), func(name string) bool { return strings.Contains(name, "__") })
}

// offPlan says what part of the call the steps do not admit, or returns "".
func (s *Subject) offPlan(all []Step) (what string, paths []string) {
	steps := slices.DeleteFunc(slices.Clone(all), func(step Step) bool { return !step.isFor(s) })
	if len(steps) == 0 {
		return "the tool " + call.Shorten(s.Call.Tool, longestTitle), nil
	}
	changes, writers := s.changes(), steps
	if len(s.Analysis.Runs) > 0 {
		named, stray := s.namedRuns(steps)
		if stray != nil && s.Analysis.Fillers(secrets.File)[stray] {
			return "writing a secret file with " + call.Shorten(stray.Name(), longestTitle), nil
		}
		if stray != nil {
			return "`" + call.Shorten(stray.Line(), longestPath) + "`", nil
		}
		// A command in the plan may do what it does, but not send its output just anywhere.
		changes = slices.DeleteFunc(changes, func(c change) bool {
			return c.run != nil && named[c.run.Program] && (inScript(c.run) || !redirectsTo(c.run, c.given))
		})
		writers = shellWriters(all, steps)
	}
	var open []string
	for _, step := range writers {
		if len(step.Paths) == 0 {
			return "", nil
		}
		open = append(open, step.Paths...)
	}
	if changes = slices.DeleteFunc(changes, s.newScope("", open).admits); len(changes) == 0 {
		return "", nil
	}
	paths = s.names(changes)
	return "changing " + list(paths), paths
}

func redirectsTo(run *effects.Run, file string) bool {
	return slices.ContainsFunc(run.Redirects, func(r *shell.Redirect) bool { return r.Mode != shell.ReadFrom && r.Path == file })
}

// shellWriters returns the steps that say where the shell may write: those with
// paths, or in a plan that names none, those that leave it open.
func shellWriters(all, forShell []Step) []Step {
	if withPaths := slices.DeleteFunc(slices.Clone(all), func(step Step) bool { return len(step.Paths) == 0 }); len(withPaths) > 0 {
		return withPaths
	}
	return slices.DeleteFunc(slices.Concat(all, forShell), func(step Step) bool {
		return len(step.Commands) > 0 || !step.namesAny("Write", "Edit") && !slices.ContainsFunc(forShell, isOpen)
	})
}

// isOpen reports whether a step for the shell leaves its commands unsaid.
func isOpen(step Step) bool { return len(step.Commands) == 0 }

// namedRuns marks the programs that the steps spell out, with all that they
// start, and returns the first program that the steps do not admit. An open step
// admits a program only if it takes no action but those that the step lists.
func (s *Subject) namedRuns(steps []Step) (named map[*shell.Program]bool, stray *effects.Run) {
	var examples [][]string
	var open effects.Actions
	for _, step := range steps {
		for _, line := range step.Commands {
			found, _ := examplesIn(line, s.Places.Home) // what parses is what the reviewer read
			examples = append(examples, found...)
		}
		if isOpen(step) {
			open |= step.Actions | effects.RunTests
		}
	}
	named = map[*shell.Program]bool{}
	for _, run := range s.Analysis.Runs {
		if len(run.Program.Args) == 0 {
			continue
		}
		words := shownWords(s.Analysis.Script, run.Program)
		named[run.Program] = named[run.Parent] || slices.ContainsFunc(examples, func(example []string) bool { return spells(example, words) })
		if !named[run.Program] && (run.Actions&^open != 0 || open == 0 && !onlyLooks(run)) {
			return nil, run
		}
	}
	return named, nil
}
