package install

import (
	"slices"
	"strings"
)

func (l hookList) add(text string, t target) (string, error) {
	d, found, err := l.open(text)
	if err != nil {
		return "", err
	}
	// One entry of each event stays where it is: Codex trusts hooks by their position.
	kept := map[string]string{}
	for _, f := range found {
		if f.misplaced == "" && kept[f.event] == "" {
			kept[f.event] = f.pointer
			if l.flaw(f, t) != "" {
				d.replace(f.pointer, l.entry(f.event, t))
			}
		}
	}
	for _, f := range slices.Backward(found) {
		if kept[f.event] != f.pointer {
			removeEntry(d, f.pointer)
		}
	}
	if l.versioned && d.tree.Find("/version") == nil {
		d.add("", "version", "1")
	}
	for _, event := range l.allEvents() {
		if kept[event] == "" {
			l.addEntry(d, event, t)
		}
	}
	return d.result()
}

func (l hookList) addEntry(d *document, event string, t target) {
	entry := l.entry(event, t)
	if l.grouped {
		entry = `{"hooks":[` + entry + `]}`
	}
	switch {
	case d.tree.Find("/hooks") == nil:
		d.add("", "hooks", "{"+quoteJSON(event)+":["+entry+"]}")
	case d.tree.Find("/hooks/"+event) == nil:
		d.add("/hooks", event, "["+entry+"]")
	default:
		d.add("/hooks/"+event, "", entry)
	}
}

func (l hookList) remove(text string) (string, error) {
	d, found, err := l.open(text)
	if err != nil || len(found) == 0 {
		return text, err
	}
	for _, f := range slices.Backward(found) {
		removeEntry(d, f.pointer)
	}
	if members := d.items(""); l.versioned && len(members) == 1 && members[0].name == "version" {
		d.remove("/version")
	}
	if d.isBare("") && !strings.Contains(d.text, "/") {
		return "", d.err
	}
	return d.result()
}

// removeEntry removes an entry, and each container that held nothing else.
func removeEntry(d *document, pointer string) {
	for parent := parentOf(pointer); parent != ""; parent = parentOf(pointer) {
		if isGroup := strings.Count(parent, "/") == 3; isGroup {
			pointer = parent // a group is nothing without its hooks
			continue
		}
		if d.remove(pointer); !d.isBare(parent) {
			return
		}
		pointer = parent
	}
	d.remove(pointer)
}
