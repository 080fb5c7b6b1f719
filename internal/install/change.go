package install

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"intutic-gate/internal/place"
	"intutic-gate/internal/secrets"
)

// An Action is what a change does to the gate's entry.
type Action string

// The actions.
const (
	Added     Action = "added"
	Updated   Action = "updated"
	Unchanged Action = "unchanged"
	Removed   Action = "removed"
	Absent    Action = "absent"
	Failed    Action = "failed"
)

// A Change is the plan for one file.
type Change struct {
	Harness string `json:"harness"`
	Scope   Scope  `json:"scope"`
	File    string `json:"file"`
	Action  Action `json:"action"`
	// Diff is unified, with credentials redacted.
	Diff string `json:"diff,omitempty"`
	// Notes are what the person must still do or know.
	Notes []string `json:"notes,omitempty"`
	// Obstructed is set if the entry is in place, but a setting keeps it from running.
	Obstructed bool   `json:"obstructed,omitzero"`
	Error      string `json:"error,omitempty"`

	before, after string
	// stays is set if the file is to exist afterwards.
	stays    bool
	stateDir string
	// receipt is kept for uninstall once the entry is in.
	receipt receipt
}

// Install plans the entries of a scope.
func (h Harness) Install(m Machine, scope Scope) []Change {
	var changes []Change
	for _, t := range h.targets(m, scope) {
		c := Change{Harness: h.Name, Scope: scope, File: t.file, stays: true, stateDir: m.StateDir}
		c.settle(h.planInstall(&c, t))
		changes = append(changes, c)
	}
	return changes
}

func (h Harness) planInstall(c *Change, t target) error {
	before, existed, err := readFile(t.file)
	if err != nil {
		return err
	}
	after, err := h.format.add(before, t)
	if t.afterTool && errors.Is(err, errTaken) {
		c.Action = Absent
		c.note("It is someone else's hook, so the gate judges calls but does not learn how they ended.")
		return nil
	}
	if err != nil {
		return err
	}
	old, _ := h.format.read(before, t) // add has read the same text
	entry, err := h.format.read(after, t)
	if err != nil || entry == nil || entry.Flaw != "" {
		return cmp.Or(err, fmt.Errorf("the entry would not work there: %s", cmp.Or(entry, &Entry{Flaw: "it cannot be read back"}).Flaw))
	}
	c.before, c.after = before, after
	switch {
	case old == nil:
		undone, err := h.format.remove(after)
		if err != nil {
			return err
		}
		c.Action, c.receipt = Added, newReceipt(t.file, existed, before, undone)
	case before != after || isScript(after) && !t.Windows && !isExecutable(t.file):
		c.Action = Updated
		c.note(when(old.Flaw != "", "The old entry is replaced: "+old.Flaw+"."))
	default:
		c.Action = Unchanged
	}
	if t.afterTool {
		return nil
	}
	if h.nextStep != nil && c.Action != Unchanged {
		c.note(h.nextStep(t.scope))
	}
	entry.File = t.file
	for _, o := range append(entry.Obstacles(h), h.Obstacles(t.Machine)...) {
		c.Obstructed = true
		c.note("Not protected yet: " + o.Detail + "; " + o.Fix + ".")
	}
	return nil
}

// Uninstall plans the removal of a scope's entries.
func (h Harness) Uninstall(m Machine, scope Scope) []Change {
	var changes []Change
	for _, t := range h.targets(m, scope) {
		c := Change{Harness: h.Name, Scope: scope, File: t.file, Action: Absent, stateDir: m.StateDir}
		c.settle(h.planUninstall(&c, t))
		changes = append(changes, c)
	}
	return changes
}

func (h Harness) planUninstall(c *Change, t target) error {
	before, _, err := readFile(t.file)
	if err != nil || !strings.Contains(before, gateName) {
		return err
	}
	after, err := h.format.remove(before)
	if err != nil {
		return err
	}
	if after != before {
		c.receipt = loadReceipt(t.StateDir, t.file)
		after, c.stays = c.receipt.restore(after)
		if _, shared := h.format.(hookList); shared && !c.stays && place.LocalDisk().IsLink(t.file) {
			after, c.stays = "{}\n", true // the link is the person's own
		}
		c.Action, c.before, c.after = Removed, before, after
		for _, other := range All() {
			if other.Name != h.Name && slices.ContainsFunc(other.targets(t.Machine, t.scope), func(o target) bool { return o.file == t.file }) {
				c.note(other.Title + " used this entry too.")
			}
		}
	}
	c.note(when(strings.Contains(after, gateName), "The file still mentions the gate in lines that install did not write; remove those yourself."))
	return nil
}

func (c *Change) note(text string) {
	if text != "" {
		c.Notes = append(c.Notes, text)
	}
}

func (c *Change) settle(err error) {
	switch {
	case errors.Is(err, errTaken):
		c.fail(err, "it was left alone; rename it, or install in the other --scope")
	case err != nil:
		c.fail(err, "it was left alone; correct it and run this again")
	default:
		_, unified, _ := strings.Cut(string(diff.Diff(c.File, []byte(c.before), c.File, []byte(c.after))), "\n")
		c.Diff = secrets.Redact(strings.ReplaceAll(unified, "\r\n", "\n"))
	}
}

func (c *Change) fail(err error, fix string) {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	c.Action, c.Diff, c.Notes, c.Error = Failed, "", nil, fmt.Sprintf("%v; %s", err, fix)
}

// Apply carries the change out. If that fails, the change says so.
func (c *Change) Apply() {
	if c.Action != Added && c.Action != Updated && c.Action != Removed {
		return
	}
	if err := c.write(); err != nil {
		c.fail(err, "make the file and its folder writable, and run this again")
		return
	}
	switch c.Action {
	case Added:
		// Without a receipt uninstall still removes the entry, so a read-only state folder fails nothing.
		_ = c.receipt.save(c.stateDir, c.File)
	case Removed:
		c.receipt.close(c.stateDir, c.File)
	}
}

func (c *Change) write() error {
	now, exists, err := readFile(c.File)
	switch {
	case err != nil:
		return err
	case now != c.before && now != c.after: // two harnesses may share a file
		return errors.New("another program changed it meanwhile")
	case c.stays && c.Scope == Project:
		return writeFile(c.File, c.after, 0o644)
	case c.stays:
		return writeFile(c.File, c.after, 0o600)
	case exists:
		return os.Remove(c.File)
	}
	return nil
}
