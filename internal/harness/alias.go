package harness

import (
	"slices"
	"strings"

	"intutic-gate/internal/call"
)

// PolicyNames returns the names under which a policy knows a harness's tool: Claude Code's.
func PolicyNames(tool string) []string {
	switch tool {
	case "monitor", "send_to_terminal", "pre_run_command", "post_run_command":
		return []string{"Bash"}
	case "powershell", "pwsh":
		return []string{"Bash", "PowerShell"}
	case "write", "write_file", "create", "create_file", "write_to_file":
		return []string{"Write"}
	case "edit", "multiedit", "notebookedit", "replace", "str_replace", "replace_in_file", "replace_string_in_file",
		"multi_replace_string_in_file", "insert_edit_into_file", "edit_file", "edit_notebook_file":
		return []string{"Edit"}
	case "apply_patch", "patch", "pre_write_code", "post_write_code":
		return []string{"Write", "Edit"}
	case "read", "read_file", "read_files", "read_many_files", "view", "pre_read_code", "post_read_code":
		return []string{"Read"}
	case "grep", "rg", "grep_search", "search_file_content", "search_files", "search_codebase":
		return []string{"Grep"}
	case "glob", "file_search":
		return []string{"Glob"}
	case "webfetch", "web_fetch", "fetch_webpage", "fetch_web_content":
		return []string{"WebFetch"}
	case "websearch", "web_search", "google_web_search":
		return []string{"WebSearch"}
	}
	if call.IsShellTool(tool) {
		return []string{"Bash"}
	}
	return nil
}

func (d *draft) addAliases() {
	tool := strings.ToLower(strings.TrimSpace(d.Tool))
	d.alias(PolicyNames(tool)...)
	switch tool {
	case "edit", "editor", "str_replace_editor", "str_replace_based_edit_tool":
		d.aliasByUse()
	case "readmcpresourcetool", "read_mcp_resource", "access_mcp_resource":
		if server := d.Input.Get("server", "server_name").Text(); server != "" {
			d.alias(call.Reading{Server: server, Tool: d.Tool}.Name())
		}
	}
}

// aliasByUse names a tool whose arguments say whether it reads, writes, edits or patches.
func (d *draft) aliasByUse() {
	if d.Input.IsString() {
		d.alias("Write", "Edit", "apply_patch")
		return
	}
	request, _ := call.ReadRequest(&d.Call, nil) // the gate reports the error
	switch {
	case len(request.Files) > 0 && request.Files[0].Op == call.ReadFile:
		d.alias("Read")
	case len(request.Files) > 0 && request.Files[0].Op == call.WriteFile:
		d.alias("Write")
	default:
		d.alias("Edit")
	}
}

func (d *draft) alias(names ...string) {
	for _, name := range names {
		if isOwn := name == d.Tool || d.exactCase && strings.EqualFold(name, d.Tool); !isOwn && !slices.Contains(d.Aliases, name) {
			d.Aliases = append(d.Aliases, name)
		}
	}
}

func (d *draft) isShell() bool {
	return strings.EqualFold(d.Tool, "Bash") || slices.Contains(d.Aliases, "Bash")
}

// callMCP makes the draft a call to an MCP tool that the payload gives in two
// parts. Approvals go by the name, so the name must hold both.
func (d *draft) callMCP(server, tool string, arguments *call.Value) {
	if server == "" || tool == "" {
		d.err = call.Fail(call.CodeUnreadable, "the MCP call does not name both its server and its tool; tell the user")
		return
	}
	d.Tool, d.Input = call.Reading{Server: server, Tool: tool}.Name(), arguments
	d.knowServer(server, tool)
}

// knowServer notes the server that the payload gives beside the tool's name.
func (d *draft) knowServer(server, tool string) {
	reading := call.Reading{Server: server, Tool: tool, Configured: true}
	d.alias(reading.Name())
	if strings.Contains(server, "__") {
		d.Readings = []call.Reading{reading} // the name alone would be cut too soon
	}
}

func (d *draft) addReadings(readings []call.Reading) {
	d.Readings = readings
	for _, reading := range readings {
		d.alias(reading.Name())
	}
}
