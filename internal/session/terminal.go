package session

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"time"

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
	dir     string
	movedAt time.Time
	// moves are the calls that may change the folder, and have no result yet.
	moves []move
}

type move struct {
	id, command       string
	restarts, allowed bool
}

// dirOf returns the folder that a call starts in, or "" for the root.
func (t *terminal) dirOf(e *event) string {
	if t.dir != "" && e.usesMainShell() && !moveOf(e).restarts {
		return t.dir
	}
	return ""
}

func (e *event) usesMainShell() bool {
	return e.Type == toolUse && e.Name == shellTool && e.Thread == ""
}

func moveOf(e *event) move {
	input, _ := call.ParseLenient(e.Input) // an unreadable call moves nothing
	return move{id: e.ID, command: input.Get("command").Text(), restarts: input.Get("restart").IsTrue(), allowed: !e.asks()}
}

// follow takes in an event that is new.
func (t *terminal) follow(e *event) {
	if e.usesMainShell() && e.Permission != "deny" {
		if m := moveOf(e); m.restarts || mayChangeDir(m.command) {
			t.moves = append(t.moves[max(0, len(t.moves)-mostParked):], m)
		}
		return
	}
	at := slices.IndexFunc(t.moves, func(m move) bool { return m.id == e.ToolUseID })
	switch {
	case at < 0:
	case e.Type == toolConfirmation:
		t.moves[at].allowed = t.moves[at].allowed || e.Result == "allow"
	case e.Type == toolResult || e.Type == userToolResult:
		// A second read of a long history makes old events new again.
		if m := t.moves[at]; m.allowed && !e.at.Before(t.movedAt) {
			t.dir, t.movedAt = t.after(m, e), e.at
		}
		t.moves = slices.Delete(t.moves, at, at+1)
	}
}

var dirChangers = [...]string{"cd", "pushd", "popd"}

func mayChangeDir(command string) bool {
	return len(command) <= call.MaxCommand && slices.ContainsFunc(dirChangers[:], func(name string) bool { return strings.Contains(command, name) })
}

// after returns the folder that a call leaves the shell in, or "" if that is in doubt.
func (t *terminal) after(m move, result *event) string {
	from := t.root
	if !m.restarts {
		from = cmp.Or(t.dir, t.root)
	}
	script := shell.New(shell.Options{
		Places: &place.Map{Home: eval.Sandbox{Root: t.root}.Home()},
		Getenv: func(string) string { return "" }, Hidden: func(string) bool { return false },
	})
	// One more program shows the folder: once for each that the line's branches lead to.
	const probe = "intutic-gate-probe"
	err := script.AddLine(m.command+"\n\n"+probe, from)
	programs := script.Programs
	last := len(programs) - 1
	if err != nil || last < 0 || slices.IndexFunc(programs, func(p *shell.Program) bool { return p.Name() == probe }) != last {
		return ""
	}
	to := programs[last].Dir
	switch {
	case shell.HasUnknown(to) || place.HasGlob(to):
		return ""
	case strings.Contains(m.command, "popd") && !strings.Contains(m.command, "pushd"):
		return "" // the stack is an earlier call's
	case to == from:
		return to
	case reportsFailedMove(result) || mayHideErrors(m.command):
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
