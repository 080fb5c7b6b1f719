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
	d.StartDir = d.Dir // a command's own folder comes in dir_path
	context := payload.Get("mcp_context")
	if server := context.Get("server_name").Text(); server != "" {
		tool := cmp.Or(context.Get("tool_name").Text(), strings.TrimPrefix(d.Tool, "mcp_"+server+"_"))
		d.alias(call.Reading{Server: server, Tool: tool}.Name())
	} else {
		d.mcp = &geminiMCP
	}
	return d
}

func (gemini) answer(v call.Verdict) Answer { return hookAnswer(v) }
