package harness

import (
	"cmp"
	"slices"
	"strings"

	"intutic-gate/internal/call"
	"intutic-gate/internal/place"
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
	// settings are the files that list the servers: in the home if they start
	// with ~, else in the folder that the agent started in or one above it.
	settings []string
}

// read returns each server and tool that the call's name may stand for.
func (n *mcpNaming) read(d *draft, env Environment) []call.Reading {
	const longestName = 256 // far past what a model's API admits
	name, ok := strings.CutPrefix(d.Tool, n.prefix)
	if !ok || strings.HasPrefix(d.Tool, "mcp__") || slices.Contains(n.builtIn, d.Tool) {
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
	return append(configured, readings...)
}

// servers returns the names of the MCP servers in the harness's settings.
func (n *mcpNaming) servers(d *draft, env Environment) []string {
	var names []string
	for _, file := range d.readSettings(env, n.settings...) {
		for server := range file.Get("mcpServers", "servers", "mcp").Items() {
			if server.IsObject() && server.Name() != "" && !slices.Contains(names, server.Name()) {
				names = append(names, server.Name())
			}
		}
	}
	return names
}

// readSettings returns those of a harness's JSON files that can be read.
func (d *draft) readSettings(env Environment, names ...string) []*call.Value {
	const largest = 1 << 20
	var files []*call.Value
	read := func(dir, name string) {
		if text, err := env.Disk.ReadFile(place.Join(dir, name), largest); err == nil {
			if file, err := parseSettings(text); err == nil {
				files = append(files, file)
			}
		}
	}
	home := call.SlashPath(cmp.Or(env.Getenv("HOME"), env.Getenv("USERPROFILE")))
	for _, name := range names {
		if inHome, ok := strings.CutPrefix(name, "~/"); ok {
			if place.IsAbs(home) {
				read(home, inHome)
			}
			continue
		}
		for dir, last := cmp.Or(d.StartDir, d.Dir), ""; dir != last && place.IsAbs(dir); dir, last = place.Join(dir, ".."), dir {
			read(dir, name)
		}
	}
	return files
}

func parseSettings(text string) (*call.Value, error) { return call.ParseLenient([]byte(text)) }
