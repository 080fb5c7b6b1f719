package journal

import (
	"cmp"
	"strings"

	"intutic-gate/internal/call"
)

// Call returns the call as far as it was recorded.
func (e *Entry) Call() (*call.Call, error) {
	c := &call.Call{
		Tool: e.Tool, Aliases: e.Aliases, Dir: e.Dir, InOwnDir: e.InOwnDir, SessionID: e.Session,
		StartDir: cmp.Or(e.Project, "/"), // the root is never a project
		Harness:  e.Harness, UseID: e.UseID, CanAsk: e.CanAsk, Ran: e.Verdict == Ran,
	}
	for _, r := range e.Readings {
		c.Readings = append(c.Readings, call.Reading(r))
	}
	var err error
	if e.Input != nil {
		c.Input, err = call.ParseLenient(e.Input)
	}
	return c, err
}

// Gist says in a few words what redacted arguments ask for: the command, else the files, else all of them.
func Gist(tool string, arguments []byte) string {
	input, err := call.ParseLenient(arguments)
	if err != nil {
		return ""
	}
	request, _ := call.ReadRequest(&call.Call{Tool: tool, Input: input}, nil) // what it could read is enough
	var parts []string
	for _, command := range request.Commands {
		parts = append(parts, command.Line)
	}
	for _, file := range request.Files {
		parts = append(parts, file.Path)
	}
	if parts == nil {
		return string(arguments)
	}
	return strings.Join(parts, " ")
}
