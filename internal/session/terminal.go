package session

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/eval"
	"intutic-gate/internal/place"
	"intutic-gate/internal/shell"
)

// mostDirs bounds the folders that one call is tried in.
const mostDirs = 8

// A terminal follows the folder of a session's shell, which lasts from one call
// to the next. It goes by the history alone, so a restart finds the same folder.
// Where the history leaves a doubt, it keeps each folder that the shell may be in.
type terminal struct {
	root string
	// dirs are the main shell's, the likeliest first. With none, it is in the root.
	dirs []string
	// movedAt is when the last call that has ended in the main shell was made.
	movedAt time.Time
}

func (e *event) usesShell() bool { return e.Type == toolUse && e.Name == shellTool }

func (e *event) restartsShell() bool { return e.input().Get("restart").IsTrue() }

// dirsOf returns the folders that a call may start in, by the calls that have ended.
func (t *terminal) dirsOf(e *event) []string {
	if len(t.dirs) == 0 || !e.usesShell() || e.Thread != "" || e.restartsShell() {
		return []string{t.root}
	}
	return t.dirs
}

// move takes in a call that has run.
func (t *terminal) move(use, result *event) {
	if use.usesShell() && use.Thread == "" {
		t.dirs, t.movedAt = t.step(t.dirsOf(use), use, result), use.at
	}
}

// step returns the folders that a call may leave its shell in.
func (t *terminal) step(from []string, use, result *event) (to []string) {
	if use.restartsShell() {
		from = []string{t.root}
	}
	command := use.input().Get("command").Text()
	if !mayChangeDir(command) {
		return from
	}
	for _, dir := range from {
		to = union(to, t.after(command, dir, result))
	}
	return to
}

// dirsFor adds to dirsOf the moves of earlier calls that have no result: those of
// the same turn, and all of a subagent's, whose results the history lacks.
func (w *worker) dirsFor(e *event) []string {
	known := w.terminal.dirsOf(e)
	if !e.usesShell() || e.restartsShell() {
		return known
	}
	dirs := known
	for _, earlier := range w.running.calls {
		use := earlier.use
		if use.ID == e.ID {
			break
		}
		if !use.usesShell() || use.Thread != e.Thread || use.Thread == "" && use.at.Before(w.terminal.movedAt) {
			continue
		}
		if earlier.allowed {
			dirs = w.terminal.step(dirs, use, new(event))
		} else if p := w.byID[use.ID]; p != nil && p.waits() {
			dirs = union(w.terminal.step(dirs, use, new(event)), dirs)
		}
	}
	return union(dirs, known)
}

func union(a, b []string) (all []string) {
	for _, dir := range slices.Concat(a, b) {
		if len(all) < mostDirs && !slices.Contains(all, dir) {
			all = append(all, dir)
		}
	}
	return all
}

var dirChangers = [...]string{"cd", "pushd", "popd"}

func mayChangeDir(command string) bool {
	return len(command) <= call.MaxCommand && slices.ContainsFunc(dirChangers[:], func(name string) bool { return strings.Contains(command, name) })
}

// after returns the folders that a command may leave the shell in, the likeliest
// first. The root stands in for one that cannot be known.
func (t *terminal) after(command, from string, result *event) []string {
	script := shell.New(shell.Options{
		Places: &place.Map{Home: eval.Sandbox{Root: t.root}.Home()},
		Getenv: func(string) string { return "" }, Hidden: func(string) bool { return false },
	})
	// One more program shows the folder: once for each that the line's branches lead to.
	const probe = "intutic-gate-probe"
	err := script.AddLine(command+"\n\n"+probe, from)
	var ends, onTheWay []string
	moves := 0
	for _, p := range script.Programs {
		dir := p.Dir
		if shell.HasUnknown(dir) || place.HasGlob(dir) {
			dir = t.root
		}
		switch {
		case p.Name() == probe:
			ends = union(ends, []string{dir})
		case p.Parent == nil:
			onTheWay = union(onTheWay, []string{dir})
			if slices.Contains(dirChangers[:], p.Name()) {
				moves++
			}
		}
	}
	stays := slices.Equal(ends, []string{from})
	switch {
	case err != nil || ends == nil, strings.Contains(command, "popd") && !strings.Contains(command, "pushd"): // that stack is an earlier call's
		return union([]string{t.root}, []string{from})
	case stays && moves <= 1:
		return ends // it moved in a subshell, if at all
	case moves == 1 && reportsFailedMove(result):
		return []string{from}
	case moves == 1 && slices.Contains(dirChangers[:], script.Programs[0].Name()) && !mayHideErrors(command):
		return ends
	case result.IsError || reportsFailedMove(result) || mayHideErrors(command):
		return union(ends, onTheWay) // the line may have stopped anywhere
	}
	return ends
}

// reportsFailedMove looks for the likes of "bash: cd: x: No such file or directory".
func reportsFailedMove(result *event) bool {
	return slices.ContainsFunc(dirChangers[:], func(name string) bool { return bytes.Contains(result.Content, []byte(": "+name+": ")) })
}

func mayHideErrors(command string) bool {
	return strings.Contains(strings.ReplaceAll(command, "2>&1", ""), "2>") || strings.Contains(command, "&>") || strings.Contains(command, "null 2>&1")
}
