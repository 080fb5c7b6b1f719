package install

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tailscale/hujson"

	"intutic-gate/internal/call"
)

// A hookList is a JSON file that lists commands under "hooks" and an event.
type hookList struct {
	// events come before a tool runs, and afterEvents once it has.
	events, afterEvents []string
	// grouped entries stand in an inner "hooks" list, beside a matcher.
	grouped bool
	// versioned files need "version": 1.
	versioned bool
	// commandKeys may hold the command, the preferred one first.
	commandKeys []string
	timeoutKey  string
	timeoutUnit time.Duration
	// failClosed is the harness's switch for refusing a call when its hook fails, if it has one.
	failClosed field
	// fields returns the rest of the entry.
	fields func(t target) []field
	// reads is what the harness accepts besides plain JSON.
	reads leniency
}

// A field is a member of an entry, with its value as JSON.
type field struct{ name, value string }

func textField(name, text string) field { return field{name, quoteJSON(text)} }

// A listed is one of the gate's entries in a file.
type listed struct {
	event, pointer string
	entry          *call.Value
	// misplaced says why the entry does not see every call where it stands.
	misplaced string
}

func (l hookList) allEvents() []string { return slices.Concat(l.events, l.afterEvents) }

// fieldsUnder returns the members of an event's entry, but for its time-out.
func (l hookList) fieldsUnder(event string, t target) []field {
	t.afterTool = slices.Contains(l.afterEvents, event)
	if t.afterTool || l.failClosed.name == "" {
		return l.fields(t)
	}
	return append(l.fields(t), l.failClosed)
}

func (l hookList) entry(event string, t target) string {
	var members []string
	for _, f := range l.fieldsUnder(event, t) {
		members = append(members, quoteJSON(f.name)+":"+f.value)
	}
	if l.timeoutKey != "" {
		members = append(members, fmt.Sprintf("%q:%d", l.timeoutKey, t.timeout()/l.timeoutUnit))
	}
	return "{" + strings.Join(members, ",") + "}"
}

// open parses a file, and finds the gate's entries in it.
func (l hookList) open(text string) (*document, []listed, error) {
	d, err := parseDocument(text)
	if err != nil {
		return nil, nil, err
	}
	if err := checkMember(d, "", "hooks", '{'); err != nil {
		return nil, nil, err
	}
	settings, err := d.settings()
	if err != nil {
		return nil, nil, fmt.Errorf("it is not valid JSON: %w", err)
	}
	var found []listed
	for _, event := range l.allEvents() {
		if err := checkMember(d, "/hooks", event, '['); err != nil {
			return nil, nil, err
		}
		for i, outer := range slices.Collect(settings.Get("hooks").Get(event).Items()) {
			pointer := fmt.Sprintf("/hooks/%s/%d", event, i)
			if l.isOurs(outer) {
				found = append(found, listed{event, pointer, outer, when(l.grouped, `it is not inside a "hooks" list`)})
			}
			if !l.grouped || !outer.Get("hooks").IsArray() {
				continue
			}
			if err := checkMember(d, pointer, "hooks", '['); err != nil {
				return nil, nil, err
			}
			matcher := outer.Get("matcher")
			narrowed := matcher != nil && (!matcher.IsString() || !slices.Contains([]string{"", "*", ".*"}, matcher.Text()))
			for j, inner := range slices.Collect(outer.Get("hooks").Items()) {
				if l.isOurs(inner) {
					found = append(found, listed{event, fmt.Sprintf("%s/hooks/%d", pointer, j), inner, when(narrowed, "its matcher lets other tools pass unseen")})
				}
			}
		}
	}
	return d, found, nil
}

// checkMember refuses a member that an edit could only guess about.
func checkMember(d *document, pointer, name string, kind hujson.Kind) error {
	if d.tree.Find(pointer) == nil {
		return nil
	}
	members := slices.DeleteFunc(d.items(pointer), func(it item) bool { return it.name != name })
	for i, member := range members {
		line := 1 + strings.Count(d.text[:member.start], "\n")
		if i > 0 {
			return fmt.Errorf("line %d: %q appears twice", line, name)
		}
		if member.value.Value.Kind() != kind {
			return fmt.Errorf("line %d: %q is not %s", line, name, cmp.Or(when(kind == '[', "a list"), "an object"))
		}
	}
	return nil
}

func (l hookList) command(entry *call.Value) string { return entry.Get(l.commandKeys...).Text() }

func (l hookList) isOurs(entry *call.Value) bool {
	_, ours := gateIn(l.command(entry))
	return ours
}

// flaw says how an entry falls short of the one that install would write.
func (l hookList) flaw(found listed, t target) string {
	if found.misplaced != "" {
		return found.misplaced
	}
	harmless := []string{l.timeoutKey, "name", "description", "comment", "statusMessage"}
	for _, f := range l.fieldsUnder(found.event, t) {
		if string(found.entry.Get(f.name).AppendJSON(nil)) != f.value {
			return fmt.Sprintf("its %q is not %s", f.name, cmp.Or(when(len(f.value) < 80, f.value), "what install writes"))
		}
		harmless = append(harmless, f.name)
	}
	seen := map[string]bool{}
	for member := range found.entry.Items() {
		if !slices.Contains(harmless, member.Name()) || seen[member.Name()] {
			return fmt.Sprintf("it has an extra %q", member.Name())
		}
		seen[member.Name()] = true
	}
	if l.timeoutKey != "" {
		least := int(t.timeout() / l.timeoutUnit)
		if timeout, _ := strconv.Atoi(string(found.entry.Get(l.timeoutKey).AppendJSON(nil))); timeout < least {
			return fmt.Sprintf("its %q is not a number of at least %d, so a slow verdict would be dropped", l.timeoutKey, least)
		}
	}
	return ""
}

func (l hookList) read(text string, t target) (*Entry, error) {
	d, found, err := l.open(text)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	entry := &Entry{Unreadable: l.reads.refuses(d)}
	entry.Binary, _ = gateIn(l.command(found[0].entry))
	t.Binary = entry.Binary
	for _, event := range l.allEvents() {
		flaw := "it is missing under " + event
		if at := slices.IndexFunc(found, func(f listed) bool { return f.event == event }); at >= 0 {
			flaw = l.flaw(found[at], t)
		}
		if slices.Contains(l.afterEvents, event) {
			entry.MissesOutcomes = entry.MissesOutcomes || flaw != ""
		} else {
			entry.Flaw = cmp.Or(entry.Flaw, flaw)
		}
	}
	if version := d.tree.Find("/version"); l.versioned && (version == nil || version.Value.Kind() != '0') {
		entry.Flaw = cmp.Or(entry.Flaw, `the file lacks "version": 1`)
	}
	if entry.Flaw == "" {
		line := l.command(found[0].entry)
		if own := found[0].entry.Get("powershell"); own != nil && t.powerShell {
			line = own.Text()
		}
		entry.Command, entry.pointer = t.shellArgs(line), found[0].pointer
	}
	return entry, nil
}

// when returns text if the condition holds, else "".
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
