package harness

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"intutic-gate/internal/call"
	"intutic-gate/internal/place"
)

// readSettings returns those of a harness's files that can be read. A name may
// start with ~ or $VARIABLE. A relative one is looked for in dir and above it.
func readSettings(env Environment, dir string, names []string) []*call.Value {
	const largest = 512 << 10
	var files []*call.Value
	var tried []string
	read := func(file string) {
		if !place.IsAbs(file) || slices.Contains(tried, file) {
			return
		}
		tried = append(tried, file)
		if text, err := env.Disk.ReadFile(file, largest); err == nil {
			if settings, err := parseSettings(file, []byte(text)); err == nil {
				files = append(files, settings)
			}
		}
	}
	for _, name := range names {
		first, rest, _ := strings.Cut(name, "/")
		under := func(root string) {
			if root != "" {
				read(path.Join(call.SlashPath(root), rest))
			}
		}
		switch {
		case first == "~":
			under(cmp.Or(env.Getenv("HOME"), env.Getenv("USERPROFILE")))
		case strings.HasPrefix(first, "$"):
			under(env.Getenv(first[1:]))
		case place.IsAbs(name):
			read(name)
		case dir != "" && len(dir) < 4096: // no longer path can be opened
			for above := range place.Upward(dir) {
				read(path.Join(above, name))
			}
		}
	}
	return files
}

// parseSettings reads TOML, or JSON with the comments and trailing commas that harnesses admit.
func parseSettings(file string, text []byte) (*call.Value, error) {
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	var err error
	if path.Ext(file) == ".toml" {
		var settings struct {
			Servers map[string]struct{} `json:"mcp_servers" toml:"mcp_servers"`
		}
		if err = toml.Unmarshal(text, &settings); err == nil {
			text, err = json.Marshal(settings, json.Deterministic(true))
		}
	} else {
		text, err = hujson.Standardize(append(text, '\n')) // a last comment needs its line's end
	}
	if err != nil {
		return nil, err
	}
	return call.ParseLenient(text)
}
