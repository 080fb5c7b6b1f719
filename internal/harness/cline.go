package harness

import (
	"cmp"
	"strings"

	"intutic-gate/internal/call"
)

// cline is Cline's extension and its CLI.
type cline struct{}

var clineMCP = mcpNaming{separator: "__"}

func (cline) recognises(payload *call.Value) bool { return has(payload, "hookName", "clineVersion") }

func (cline) decode(payload *call.Value, _ Environment) draft {
	use, typed := payload.Get("preToolUse", "postToolUse"), payload.Get("tool_call", "tool_result")
	d := draft{mcp: &clineMCP, roots: payload.Get("workspaceRoots"), Call: call.Call{
		Harness:   "cline",
		Tool:      cmp.Or(use.Get("toolName").Text(), typed.Get("name").Text()),
		Input:     typed.Get("input"),
		SessionID: payload.Get("taskId").Text(),
		UseID:     typed.Get("id").Text(),
	}}
	d.stage = stageOf(payload.Get("hookName").Text(), d.Tool)
	if d.Input == nil {
		d.Input, d.err = decodeParameters(use.Get("parameters"))
	}
	switch {
	case d.Tool == "use_mcp_tool":
		d.callMCP(d.Input.Get("server_name").Text(), d.Input.Get("tool_name").Text(), d.Input.Get("arguments"))
		d.alias("use_mcp_tool")
	// The CLI's tools take a bare list too.
	case d.Tool == "run_commands" && d.Input.IsArray():
		d.Input = call.NewObject(d.Input.Named("commands"))
	case d.Tool == "read_files" && (d.Input.IsArray() || d.Input.IsString()):
		d.Input = call.NewObject(d.Input.Named("files"))
	}
	return d
}

// decodeParameters undoes Cline's turning of every parameter into a string.
func decodeParameters(parameters *call.Value) (*call.Value, error) {
	if !parameters.IsObject() {
		return parameters, nil
	}
	var members []call.Value
	for member := range parameters.Items() {
		name, text := member.Name(), strings.TrimSpace(member.Text())
		if mayBeEncoded(name, text) {
			// A text that is not JSON, such as [ -f x ], was a string all along.
			if decoded, err := call.Parse([]byte(text)); err == nil {
				member = decoded
			} else if _, lenientErr := call.ParseLenient([]byte(text)); lenientErr == nil || strings.HasPrefix(text, `["`) && name == "commands" {
				return nil, err
			}
		}
		members = append(members, member.Named(name))
	}
	return call.NewObject(members...), nil
}

func mayBeEncoded(name, text string) bool {
	switch name {
	case "content", "text", "new_text", "old_text", "diff", "path":
		return false // a file may well hold JSON
	case "command", "commands", "cmd": // true and false are programs
	default:
		if text == "true" || text == "false" {
			return true
		}
	}
	return strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{")
}

// outcome takes success to describe the tool, and not the command that it ran.
func (cline) outcome(payload *call.Value, shell bool) call.Outcome {
	use := payload.Get("postToolUse")
	if success := use.Get("success"); success != nil && !success.IsTrue() {
		return failed(use.Get("result"))
	}
	return returned(use.Get("result"), shell)
}

// answer exits 0: Cline drops the answer of a hook that does not, and runs the call.
func (cline) answer(v call.Verdict) Answer {
	answer := hookAnswer(v)
	answer.Refuses = false
	return answer
}
