package harness

import (
	"cmp"
	"strings"

	"intutic-gate/internal/call"
)

// gemini is Gemini CLI. With nobody at the terminal, it hangs on an ask.
type gemini struct{}

var geminiMCP = mcpNaming{prefix: "mcp_", separator: "_", settings: []string{"~/.gemini/settings.json", ".gemini/settings.json"}}

func (gemini) recognises(payload *call.Value) bool {
	event := eventName(payload)
	return event == "BeforeTool" || event == "AfterTool"
}

func (gemini) decode(payload *call.Value, _ Environment) draft {
	d := decodeHook("gemini", payload)
	d.UseID = stampID(payload)
	d.StartDir = d.Dir // a command's own folder comes in dir_path
	context := payload.Get("mcp_context")
	if server := context.Get("server_name").Text(); server != "" {
		tool := cmp.Or(context.Get("tool_name").Text(), strings.TrimPrefix(d.Tool, "mcp_"+server+"_"))
		d.knowServer(server, tool)
	} else {
		d.mcp = &geminiMCP
	}
	return d
}

// outcome reads the lines that Gemini puts after a command's output. It gives no exit code of 0.
func (gemini) outcome(payload *call.Value, shell bool) call.Outcome {
	response := payload.Get("tool_response")
	content := response.Get("llmContent")
	if response.Get("error") != nil {
		return failed(content)
	}
	rest, last := cutLastLine(strings.TrimSuffix(strings.TrimSpace(content.Text()), "</untrusted_context>"))
	if !shell || !strings.HasPrefix(last, "Process Group PGID: ") {
		return returned(content, shell)
	}
	rest, last = cutLastLine(rest)
	leftRunning := strings.HasPrefix(last, "Background PIDs: ")
	if leftRunning {
		_, last = cutLastLine(rest)
	}
	switch code, _ := codeAfter("Exit Code: ", last); {
	case code != 0:
		return call.Exited(code, content.Text())
	case strings.HasPrefix(last, "Signal: "):
		return failed(content)
	case leftRunning, strings.HasPrefix(last, "Error: "):
		return returned(content, shell)
	}
	return call.Exited(0, content.Text())
}

func (gemini) answer(v call.Verdict) Answer { return hookAnswer(v) }
