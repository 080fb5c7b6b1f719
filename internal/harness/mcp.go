package harness

import (
	"cmp"
	"slices"
	"strings"

	"intutic-gate/internal/call"
)

// An mcpNaming is how a harness makes one name of an MCP server and its tool,
// in a way that cannot be undone for sure.
type mcpNaming struct {
	// prefix starts the name. separator joins the parts, and is "" if the server is left out.
	prefix, separator string
	// cuts is set if a long server name is shortened.
	cuts bool
	// builtIn lists the harness's own tools whose names look like these.
	builtIn []string
	// settings are the files that list the servers, named as for [readSettings].
	settings []string
}

// read returns each server and tool that the call's name may stand for.
func (n *mcpNaming) read(d *draft, env Environment) []call.Reading {
	const longestName = 256 // far past what a model's API admits
	name, ok := strings.CutPrefix(d.Tool, n.prefix)
	if !ok || strings.HasPrefix(d.Tool, "mcp__") && n.prefix != "mcp__" || slices.Contains(n.builtIn, d.Tool) {
		return nil
	}
	var readings []call.Reading
	if n.separator == "" {
		readings = append(readings, call.Reading{Tool: name})
	}
	for i := 1; n.separator != "" && i < min(len(name), longestName); i++ {
		if tool, found := strings.CutPrefix(name[i:], n.separator); found && tool != "" {
			readings = append(readings, call.Reading{Server: name[:i], Tool: tool, MayBeCut: n.cuts})
		}
	}
	if len(readings) == 0 {
		return nil
	}
	var configured []call.Reading
	for _, server := range n.servers(d, env) {
		for _, reading := range readings {
			if reading.Fits(server) {
				configured = append(configured, call.Reading{Server: server, Tool: reading.Tool, Configured: true})
			}
		}
	}
	if n.separator == "" && len(configured) > 0 {
		return configured // a reading with no server would stand for every other one too
	}
	return append(configured, readings...)
}

// servers returns the names of the MCP servers in the harness's settings.
func (n *mcpNaming) servers(d *draft, env Environment) []string {
	var names []string
	for _, file := range readSettings(env, cmp.Or(d.StartDir, d.Dir), n.settings) {
		for server := range file.Get("mcpServers", "mcp_servers", "servers", "mcp").Items() {
			if server.IsObject() && server.Name() != "" && !slices.Contains(names, server.Name()) {
				names = append(names, server.Name())
			}
		}
	}
	return names
}
