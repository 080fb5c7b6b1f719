package install

import (
	"regexp"
	"strings"
	"sync"
	"time"

	"intutic-gate/internal/shell"
)

// gateName is in every entry: the self rules know the gate's entries by it.
const gateName = "intutic-gate"

// notInstalled is what a project's entry says on a machine without the gate.
// It has no character that a shell or JSON would need quoted.
const notInstalled = "[Intutic Governance] BLOCKED: this project requires intutic-gate, which is not on PATH. Ask the user to install it."

// A target is a hook file on a machine: all that an entry's text depends on.
type target struct {
	Machine
	scope Scope
	file  string
	// powerShell is set where the harness runs its hooks with PowerShell.
	powerShell bool
	// afterTool is set for the entry that reports a call's outcome. It never
	// fails closed: that would only hide the result of a call that has run.
	afterTool bool
}

// timeout leaves the gate a second to answer after its own deadline.
func (t target) timeout() time.Duration {
	return max(10*time.Second, (t.Deadline + 2*time.Second - 1).Truncate(time.Second))
}

// program is how an entry names the gate. A project's is shared, so it cannot hold a path.
func (t target) program() string {
	if t.scope == Project {
		return gateName
	}
	return t.Binary
}

// command is the line for a harness that has a fail-closed switch.
func (t target) command() string { return t.line("", "") }

// guardedCommand is the line for one that has none, so that a crash of the gate refuses too.
func (t target) guardedCommand() string { return t.line(" || exit 2", "") }

// line returns the command in the target's shell. A project's prints
// missingAnswer, if there is one, where the gate is not installed.
func (t target) line(guard, missingAnswer string) string {
	switch {
	case t.powerShell:
		return t.powerShellLine()
	case t.scope == User:
		return shell.Quote(t.Binary) + " check" + when(!t.afterTool, guard) + t.marker()
	case t.afterTool:
		return gateName + " check"
	}
	missing := `echo "` + notInstalled + `" >&2; `
	if missingAnswer != "" {
		missing += `echo "` + strings.ReplaceAll(missingAnswer, `"`, `\"`) + `"; `
	}
	// Some harnesses use the person's own shell, which may not be a POSIX one.
	return projectLineStart + ` >/dev/null || { ` + missing + `exit 2; }; ` + when(guard == "", "exec ") + gateName + " check" + guard + "'"
}

const (
	projectLineStart = "sh -c 'command -v " + gateName
	// Left alone, PowerShell turns exit status 2 into 1, on which the call runs.
	powerShellEnd = "; exit $LASTEXITCODE"
)

func (t target) powerShellLine() string {
	return "try { & " + quotePowerShell(t.program()) + " check } catch [Management.Automation.CommandNotFoundException] { [Console]::Error.WriteLine('" +
		"[Intutic Governance] BLOCKED: intutic-gate was not found. Ask the user to install it.'); exit 2 }" + powerShellEnd
}

// PowerShell takes the typographic single quotes for quotes too.
func quotePowerShell(text string) string {
	return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(text) + "'"
}

func unescapePowerShell(text string) string {
	return strings.NewReplacer("''", "'", "‘‘", "‘", "’’", "’", "‚‚", "‚", "‛‛", "‛").Replace(text)
}

// marker names the gate in the line of a binary that has been renamed.
func (t target) marker() string { return when(!isGateName(t.Binary), " # "+gateName) }

func isGateName(program string) bool {
	return strings.TrimSuffix(program[strings.LastIndexAny(program, `/\`)+1:], ".exe") == gateName
}

// shellArgs returns the process that runs a line as the harness does.
func (t target) shellArgs(line string) []string {
	if t.powerShell {
		return []string{"powershell", "-NoProfile", "-Command", line}
	}
	return []string{"sh", "-c", line}
}

var (
	checkLine = sync.OnceValue(func() *regexp.Regexp {
		const word = `(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\;&|<>()])+`
		return regexp.MustCompile(`^(?:exec |& )?(` + word + `) +check(?: +-` + word + `(?: +` + word + `)?)*(?: \|\| exit 2|; exit \$LASTEXITCODE)?( # ` + gateName + `)?$`)
	})
	powerShellLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^try \{ & '((?:[^']|'')*)' check \} catch .*` + gateName + `.*; exit \$LASTEXITCODE$`)
	})
)

// gateIn returns the program of a line that only runs the gate's check. A line
// that does more, or merely mentions the gate, is someone else's.
func gateIn(line string) (program string, ours bool) {
	if strings.HasPrefix(line, projectLineStart+" >/dev/null || { echo \"[Intutic Governance]") {
		return gateName, true
	}
	if match := powerShellLine().FindStringSubmatch(line); match != nil {
		return unescapePowerShell(match[1]), true
	}
	match := checkLine().FindStringSubmatch(strings.TrimSpace(line))
	if match == nil {
		return "", false
	}
	program = unquote(match[1])
	return program, isGateName(program) || match[2] != ""
}

// unquote undoes [shell.Quote], and drops the double quotes of a hand-written word.
func unquote(word string) string {
	if len(word) >= 2 && word[0] == '\'' && word[len(word)-1] == '\'' {
		return strings.ReplaceAll(word[1:len(word)-1], `'\''`, "'")
	}
	return strings.ReplaceAll(word, `"`, "")
}
