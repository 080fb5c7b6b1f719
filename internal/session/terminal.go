package session

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"intutic-gate/internal/call"
	"intutic-gate/internal/eval"
	"intutic-gate/internal/place"
	"intutic-gate/internal/shell"
)

// A terminal follows the folder of a session's shell, which lasts from one call
// to the next. It goes by the history alone, so a restart finds the same folder.
// The results of a subagent's calls are not in it, so only the main shell is followed.
type terminal struct {
	root string
	// dir is "" at first, and once the shell has been lost track of. The root then stands in.
	dir string
}

// dirOf returns the folder that a call starts in, or "" for the root.
func (t *terminal) dirOf(e *event) string {
	if t.dir == "" || !e.usesMainShell() || e.input().Get("restart").IsTrue() {
		return ""
	}
	return t.dir
}

func (e *event) usesMainShell() bool {
	return e.Type == toolUse && e.Name == shellTool && e.Thread == ""
}

// move takes in a call that has run.
func (t *terminal) move(use, result *event) {
	if !use.usesMainShell() {
		return
	}
	t.dir = t.dirOf(use)
	if command := use.input().Get("command").Text(); mayChangeDir(command) {
		t.dir = t.after(command, result)
	}
}

var dirChangers = [...]string{"cd", "pushd", "popd"}

func mayChangeDir(command string) bool {
	return len(command) <= call.MaxCommand && slices.ContainsFunc(dirChangers[:], func(name string) bool { return strings.Contains(command, name) })
}

// after returns the folder that a command leaves the shell in, or "" if that is in doubt.
func (t *terminal) after(command string, result *event) string {
	from := cmp.Or(t.dir, t.root)
	script := shell.New(shell.Options{
		Places: &place.Map{Home: eval.Sandbox{Root: t.root}.Home()},
		Getenv: func(string) string { return "" }, Hidden: func(string) bool { return false },
	})
	// One more program shows the folder: once for each that the line's branches lead to.
	const probe = "intutic-gate-probe"
	err := script.AddLine(command+"\n\n"+probe, from)
	programs := script.Programs
	last := len(programs) - 1
	if err != nil || last < 0 || slices.IndexFunc(programs, func(p *shell.Program) bool { return p.Name() == probe }) != last {
		return ""
	}
	to := programs[last].Dir
	switch {
	case shell.HasUnknown(to) || place.HasGlob(to):
		return ""
	case strings.Contains(command, "popd") && !strings.Contains(command, "pushd"):
		return "" // the stack is an earlier call's
	case to == from:
		return to
	case reportsFailedMove(result) || mayHideErrors(command):
		return ""
	case result.IsError && programs[min(1, last)].Dir != to:
		return "" // the line may have stopped before it got there
	}
	return to
}

// reportsFailedMove looks for the likes of "bash: cd: x: No such file or directory".
func reportsFailedMove(result *event) bool {
	return slices.ContainsFunc(dirChangers[:], func(name string) bool { return bytes.Contains(result.Content, []byte(name+": ")) })
}

func mayHideErrors(command string) bool {
	return strings.Contains(strings.ReplaceAll(command, "2>&1", ""), "2>") || strings.Contains(command, "&>") || strings.Contains(command, "null 2>&1")
}
