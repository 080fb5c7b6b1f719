package journal

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Filter chooses entries. Each field that is set must match.
type Filter struct {
	Since, Until time.Time
	Verdicts     []Verdict
	// Rule is a rule's id, the first words of one, or a code. A rule that only warned counts.
	Rule string
	// ID and Session match by their start.
	ID, Session string
	// Project is a folder that holds the call's project, or else the call's own folder.
	Project string
	Harness string
}

// HarnessName returns the harness's name, and "plain" where there is none.
func (e *Entry) HarnessName() string {
	if e.Harness == "" {
		return "plain"
	}
	return e.Harness
}

func (f Filter) matches(e *Entry) bool {
	return !e.Time.Before(f.Since) && (f.Until.IsZero() || e.Time.Before(f.Until)) &&
		(len(f.Verdicts) == 0 || slices.Contains(f.Verdicts, e.Verdict)) &&
		strings.HasPrefix(e.ID, f.ID) && strings.HasPrefix(e.Session, f.Session) &&
		(f.Harness == "" || f.Harness == e.HarnessName()) &&
		(f.Project == "" || within(e.Project, f.Project, "/") || within(e.Dir, f.Project, "/")) &&
		(f.Rule == "" || string(e.Code) == f.Rule || within(e.RuleID, f.Rule, ".") ||
			slices.ContainsFunc(e.Findings, func(found Finding) bool { return within(found.RuleID, f.Rule, ".") }))
}

// within reports whether name is parent, or lies under it.
func within(name, parent, separator string) bool {
	rest, under := strings.CutPrefix(name, strings.TrimSuffix(parent, separator))
	return under && name != "" && (rest == "" || strings.HasPrefix(rest, separator))
}

// sieve returns a quick test that every matching line passes, which spares parsing most of the others.
func (f Filter) sieve() func(line []byte) bool {
	var all, verdicts [][]byte
	for _, text := range [...]string{strings.TrimSuffix(f.Rule, "."), f.ID, f.Session, strings.TrimSuffix(f.Project, "/")} {
		if quoted := appendString(nil, text); text != "" {
			all = append(all, quoted[:len(quoted)-1])
		}
	}
	for _, verdict := range f.Verdicts {
		verdicts = append(verdicts, appendText(nil, "verdict", string(verdict)))
	}
	return func(line []byte) bool {
		has := func(text []byte) bool { return bytes.Contains(line, text) }
		return !IsEntry(line) || !slices.ContainsFunc(all, func(text []byte) bool { return !has(text) }) &&
			(verdicts == nil || slices.ContainsFunc(verdicts, has))
	}
}

// ErrNotFound is wrapped by the error for a decision that the journal does not hold.
var ErrNotFound = errors.New("the journal has no such decision")

// Find returns the decision with this id, or the only one whose id starts so. The "d_" may be left out.
func Find(dir, id string) (*Entry, error) {
	v, err := Open(dir)
	if err != nil {
		return nil, err
	}
	defer v.Close()
	// A control plane gives its own refusals ids of another form.
	for _, start := range slices.Compact([]string{"d_" + strings.TrimPrefix(id, "d_"), id}) {
		var found *Entry
		for e := range v.Newest(Filter{ID: start}) {
			switch {
			case e.ID == start:
				return e, nil
			case found != nil:
				return nil, fmt.Errorf("the ids of several decisions start with %.40q; give more of it", id)
			}
			found = e
		}
		if found != nil || v.Err() != nil {
			return found, v.Err()
		}
	}
	return nil, fmt.Errorf("%.40q: %w; intutic-gate log lists their ids", id, ErrNotFound)
}
