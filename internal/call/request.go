package call

import (
	"path/filepath"
	"slices"
	"strings"
)

// A Request is what a call's arguments ask for, whichever tool's spelling they use.
type Request struct {
	Commands []Command
	Files    []FileUse
	SQL      []string

	dir       string
	onWindows bool
}

// A Command is a command line, or a program with its arguments, in a call.
type Command struct {
	Line string
	// Argv is set when the call gave separate words. Line then joins them.
	Argv []string
	// Dir is the command's own folder, which may be relative to the call's.
	Dir    string
	Syntax Syntax
	// OnWindows is set where the tool runs the user's own shell, which is most likely PowerShell.
	OnWindows bool
}

// Syntax says how sure it is that a command is POSIX shell.
type Syntax int

const (
	// NotShell marks the "command" argument of a tool that runs no shell.
	// Only text patterns see it.
	NotShell Syntax = iota
	// MaybeShell is judged as far as it parses.
	MaybeShell
	// Shell is refused if it does not parse.
	Shell
	// PowerShell is read as nothing else.
	PowerShell
)

// A Declaration names the arguments of a tool that the gate does not know.
type Declaration struct {
	Shell, SQL, Reads, Writes string
}

// ReadRequest finds the commands, files and statements in a call. A declaration
// adds to what is read, and never takes away from it.
func ReadRequest(c *Call, declared []Declaration) (Request, error) {
	var r Request
	name := strings.ToLower(strings.TrimSpace(c.Tool))
	syntax := shellSyntax(name)
	// These two have a tool of its own for PowerShell. The others call any shell "bash".
	r.onWindows = hasDrive(c.Dir) && c.Harness != "claude" && c.Harness != "copilot"
	r.dir = OwnDir(c)
	if c.InOwnDir {
		r.dir = ""
	}
	if patch := patchText(name, c.Input); patch != "" && syntax == NotShell {
		r.Files = ReadPatch(patch)
	} else {
		r.readCommands(c.Input, commandKeys[:], syntax)
		r.readFiles(name, c.Input)
	}
	for _, declaration := range declared {
		if err := r.readDeclared(c, declaration); err != nil {
			return r, err
		}
	}
	for i := range r.Files {
		file := &r.Files[i]
		file.Path, file.To = c.slashed(file.Path), c.slashed(file.To)
	}
	if (syntax == Shell || name == "powershell") && len(r.Commands)+len(r.SQL) == 0 && !c.Input.Get("restart").IsTrue() {
		return r, noCommand(c, commandKeys[0])
	}
	return r, nil
}

func noCommand(c *Call, key string) error {
	return Fail(CodeUnreadable, "%.80s is a shell tool, but the call has no command; put it in the %q argument as a string or a list of words", c.Tool, key)
}

func (r *Request) readDeclared(c *Call, declared Declaration) error {
	if declared.Shell != "" {
		before := len(r.Commands)
		if r.readCommands(c.Input, []string{declared.Shell}, Shell); len(r.Commands) == before {
			return noCommand(c, declared.Shell)
		}
	}
	if declared.SQL != "" {
		if r.SQL = append(r.SQL, texts(c.Input.Get(declared.SQL))...); len(r.SQL) == 0 {
			return Fail(CodeUnreadable, "the policy says that %.80s takes SQL in %q, but the call has no such text", c.Tool, declared.SQL)
		}
	}
	if declared.Reads != "" {
		r.addFiles(FileUse{Op: ReadFile}, texts(c.Input.Get(declared.Reads)))
	}
	if declared.Writes != "" {
		r.addFiles(FileUse{Op: WriteFile, Content: c.Input.Get(contentKeys[:]...)}, texts(c.Input.Get(declared.Writes)))
	}
	return nil
}

var (
	commandKeys = [...]string{"command", "cmd", "script", "shell_command", "command_line", "commands"}
	dirKeys     = [...]string{"workdir", "dir_path", "cwd", "working_directory", "directory"}

	shellTools = [...]string{
		"bash", "shell", "sh", "zsh", "run_command", "runcommand", "execute_command", "run_shell_command", "terminal",
		"execute", "exec", "exec_command", "run_terminal_cmd", "run_in_terminal", "run_commands", "local_shell",
		"shell_command", "execute_bash", "pre_run_command",
	}
	// These take a command line too, but not always one in POSIX shell.
	nearShellTools = [...]string{"monitor", "send_to_terminal", "start_process"}
)

func shellSyntax(tool string) Syntax {
	hasSuffix := func(name string) bool {
		rest, ok := strings.CutSuffix(tool, name)
		return ok && (len(name) > len("zsh") || strings.HasSuffix(rest, "_"))
	}
	switch {
	case slices.Contains(shellTools[:], tool):
		return Shell
	case hasSuffix("powershell"), hasSuffix("pwsh"):
		return PowerShell
	// A name such as mcp__db__execute only looks like a shell's.
	case slices.ContainsFunc(shellTools[:], hasSuffix), slices.ContainsFunc(nearShellTools[:], hasSuffix):
		return MaybeShell
	}
	return NotShell
}

// readCommands reads every key, so that a harmless one cannot hide another.
func (r *Request) readCommands(input *Value, keys []string, syntax Syntax) {
	base := Command{Syntax: syntax, Dir: r.dir, OnWindows: r.onWindows}
	if input.IsString() && syntax != NotShell {
		r.addCommand(base, input, nil)
	}
	for _, key := range keys {
		value := input.Get(key)
		if key != "commands" || !value.IsArray() {
			r.addCommand(base, value, input.Get("args"))
			continue
		}
		for item := range value.Items() {
			if item.IsObject() {
				r.addCommand(base, item.Get("command", "cmd"), item.Get("args"))
			} else {
				r.addCommand(base, item, nil)
			}
		}
	}
}

func (r *Request) addCommand(command Command, value, args *Value) {
	words, rest := commandWords(value), commandWords(args)
	if len(words) == 0 {
		return
	}
	words = append(words, rest...)
	command.Line = strings.Join(words, " ")
	// A first word with a blank in it is a command line, however it was wrapped.
	if len(words) > 1 && !strings.ContainsAny(words[0], " \n") {
		command.Argv = words
	}
	if strings.TrimSpace(command.Line) != "" {
		r.Commands = append(r.Commands, command)
	}
}

// commandWords returns a string as one word, and a list's scalars as one each.
func commandWords(value *Value) []string {
	if !value.IsArray() {
		return texts(value)
	}
	var words []string
	for item := range value.Items() {
		if item.IsArray() || item.IsObject() {
			return nil
		}
		words = append(words, item.text)
	}
	return words
}

// texts returns a non-empty string, or those of a list.
func texts(value *Value) []string {
	if value.Text() != "" {
		return []string{value.text}
	}
	var all []string
	if value.IsArray() {
		for item := range value.Items() {
			if item.Text() != "" {
				all = append(all, item.text)
			}
		}
	}
	return all
}

// IsShellTool reports whether a name in lower case is that of a shell tool.
func IsShellTool(name string) bool { return slices.Contains(shellTools[:], name) }

// OwnDir returns the folder that the call's arguments name for its command, if any.
func OwnDir(c *Call) string {
	for _, key := range dirKeys {
		if dir := c.Input.Get(key).Text(); dir != "" {
			return c.slashed(dir)
		}
	}
	return ""
}

// slashed is [SlashPath] for a path in the call's arguments, which may be relative.
func (c *Call) slashed(path string) string {
	if hasDrive(c.Dir) {
		path = strings.ReplaceAll(strings.TrimPrefix(path, `\\?\`), `\`, "/")
	}
	return SlashPath(path)
}

// SlashPath returns a Windows path with forward slashes, and any other as it is.
func SlashPath(path string) string {
	if len(path) > 1 && path[0] == '/' && hasDrive(path[1:]) {
		path = path[1:]
	}
	if hasDrive(path) {
		return strings.ToUpper(path[:1]) + strings.ReplaceAll(path[1:], `\`, "/")
	}
	return filepath.ToSlash(path)
}

func hasDrive(path string) bool {
	return len(path) > 2 && 'a' <= path[0]|0x20 && path[0]|0x20 <= 'z' && path[1] == ':' && (path[2] == '/' || path[2] == '\\')
}
