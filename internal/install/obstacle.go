package install

import (
	"fmt"
	"strings"

	"intutic-gate/internal/call"
)

// An Obstacle keeps an entry that is in place from protecting anything.
type Obstacle struct{ Detail, Fix string }

// Obstacles returns the harness's settings that switch the gate off.
func (h Harness) Obstacles(m Machine) []Obstacle {
	if h.obstacles == nil {
		return nil
	}
	return h.obstacles(m)
}

// Obstacles returns what keeps the harness from loading the entry's file.
func (e Entry) Obstacles(h Harness) []Obstacle {
	if e.Unreadable == "" {
		return nil
	}
	return []Obstacle{{h.Title + " does not load a hook file that has " + e.Unreadable, "remove that from " + e.File}}
}

// Distrust says why the harness would skip a scope's entries in the project, or returns nil.
// It is not an obstacle yet if the harness will ask, the first time it starts there.
func (h Harness) Distrust(m Machine, scope Scope) (o *Obstacle, willAsk bool) {
	if h.distrust == nil || m.Project == "" {
		return nil, false
	}
	return h.distrust(m, scope)
}

// readSettings returns nil for a file that is missing or broken, which sets nothing.
func readSettings(file string) *call.Value {
	text, _, _ := readFile(file)
	d, err := parseDocument(text)
	if err != nil {
		return nil
	}
	settings, _ := d.settings()
	return settings
}

// switchedOff finds a setting that has the value which stops hooks. The files
// go from the weakest to the strongest, and the last that sets it decides.
func switchedOff(files []string, off string, keys ...string) []Obstacle {
	var found []Obstacle
	for _, file := range files {
		value := readSettings(file)
		for _, key := range keys {
			value = value.Get(key)
		}
		if value == nil {
			continue
		}
		found = nil
		if string(value.AppendJSON(nil)) == off {
			found = []Obstacle{settingObstacle(file, strings.Join(keys, "."), off)}
		}
	}
	return found
}

func settingObstacle(file, name, value string) Obstacle {
	return Obstacle{fmt.Sprintf("%s is %s in %s", name, value, file), "remove that setting"}
}
