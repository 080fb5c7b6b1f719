package harness

import (
	"cmp"
	"strings"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/place"
)

// A draft is a call as its payload gives it.
type draft struct {
	call.Call
	stage stage
	limit time.Duration
	// roots are the folders of an editor's workspace.
	roots *call.Value
	// mcp is how the harness names MCP tools, where the payload does not give the server.
	mcp *mcpNaming
	// exactCase is set where the sender chose the tool's name. A snapshot then tells webfetch from WebFetch.
	exactCase bool
	// err is a fault that the dialect found.
	err error
}

// complete checks the call, makes its folders absolute and adds its other names.
func (d *draft) complete(env Environment) error {
	err := cmp.Or(d.err, d.readInput())
	d.addAliases()
	err = cmp.Or(err, d.placeFolders(env))
	if max(len(d.Dir), len(d.StartDir)) > call.MaxDir {
		d.Dir, d.StartDir = "/", ""
		err = cmp.Or[error](err, call.Fail(call.CodeTooLarge, "the call's folder is over %d bytes long; send the real one in cwd", call.MaxDir))
	}
	if d.mcp != nil && d.Readings == nil {
		d.addReadings(d.mcp.read(d, env))
	}
	return err
}

func (d *draft) readInput() error {
	switch {
	case strings.TrimSpace(d.Tool) == "":
		return call.Fail(call.CodeUnreadable, "the call names no tool; put the name in tool_name as a string")
	case d.Input != nil && !d.Input.IsObject() && !d.Input.IsString():
		return call.Fail(call.CodeUnreadable, "the arguments of %.80s are not an object; send them as one in tool_input", d.Tool)
	}
	// Harnesses and frameworks often pass the arguments on as the JSON text that a model wrote.
	text := strings.TrimSpace(d.Input.Text())
	inside, braced := strings.CutPrefix(text, "{")
	if !braced {
		return nil
	}
	input, err := call.Parse([]byte(text))
	if err == nil {
		d.Input = input
		return nil
	}
	// What is left is broken JSON, or a shell group such as { "$make"; }.
	_, afterKey, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(inside), `"`), `"`)
	if strings.HasPrefix(inside, `"`) || strings.HasPrefix(strings.TrimSpace(afterKey), ":") {
		return err
	}
	return nil
}

func (d *draft) placeFolders(env Environment) error {
	var roots []string
	for root := range d.roots.Items() {
		if dir := call.SlashPath(root.Text()); place.IsAbs(dir) {
			roots = append(roots, place.Join("/", dir))
		}
	}
	base := "/"
	switch d.Dir = call.SlashPath(d.Dir); {
	case place.IsAbs(d.Dir):
	case len(roots) > 0:
		base = roots[0]
	default:
		dir, err := env.Dir()
		if err != nil {
			d.Dir = base
			return call.Fail(call.CodeUnreadable, "the call has no absolute cwd, and the gate's own folder is gone (%v); send cwd", err)
		}
		base = call.SlashPath(dir)
	}
	d.Dir = place.Join(base, d.Dir)
	if d.StartDir != "" {
		d.StartDir = place.Join(base, call.SlashPath(d.StartDir))
	}
	// The project must not follow the command, so only a call whose start is known moves.
	if own := call.OwnDir(&d.Call); own != "" && own[0] != '~' && d.isShell() && (d.StartDir != "" || len(roots) > 0) {
		d.Dir, d.InOwnDir = place.Join(d.Dir, own), true
	}
	if len(roots) > 0 {
		d.StartDir = d.rootInUse(roots)
	}
	return nil
}

// rootInUse returns the root of a workspace that the call works in.
func (d *draft) rootInUse(roots []string) string {
	if len(roots) == 1 {
		return roots[0]
	}
	target := d.Dir
	if request, _ := call.ReadRequest(&d.Call, nil); len(request.Files) > 0 { // the gate reports the error
		target = place.Join(d.Dir, request.Files[0].Path)
	}
	found := ""
	for _, root := range roots {
		if place.Within(target, root) && len(root) > len(found) {
			found = root
		}
	}
	return cmp.Or(found, roots[0])
}
