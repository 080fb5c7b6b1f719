package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/atomicfile"
	"intutic-gate/internal/place"
)

const trustVersion = 1

// A trustStore holds, for each project file, the very entries that the user has trusted.
type trustStore struct {
	Version int                 `json:"version"`
	Files   map[string][]string `json:"files"`
}

// A Loosening is an entry in a project's file that counts only once trusted.
type Loosening struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Entry   string `json:"entry"`
	Trusted bool   `json:"trusted"`
}

// levelsEntry is all of a file's levels as one entry, because removing a strict
// line from under a soft prefix loosens too.
func (f *File) levelsEntry() string {
	settings := make([]string, len(f.Levels))
	for i, s := range f.Levels {
		settings[i] = s.Rules + ": " + s.Level.String()
	}
	slices.Sort(settings)
	return "builtin " + strings.Join(settings, ", ")
}

func (e *Exception) entry() string { return fmt.Sprintf("allow %q for %s", e.Rule, e.String()) }

// Loosenings lists the entries of the files other than the user's that need trust.
func (p *Policy) Loosenings() []Loosening {
	var all []Loosening
	for _, f := range p.Files {
		if f.isUsers() {
			continue
		}
		if at := slices.IndexFunc(f.Levels, Setting.softens); at >= 0 {
			all = append(all, Loosening{f.Path, f.Levels[at].Line, f.levelsEntry(), p.trusts(f, f.levelsEntry)})
		}
		for _, e := range f.Exceptions {
			all = append(all, Loosening{f.Path, e.Line, e.entry(), p.trusts(f, e.entry)})
		}
	}
	return all
}

func (p *Policy) trusts(f *File, entry func() string) bool {
	if f.isUsers() || p.sources.TrustAll {
		return true
	}
	if p.trusted == nil {
		p.trusted, _ = p.readTrust() // a store that cannot be read trusts nothing
	}
	if len(p.trusted.Files) == 0 {
		return false
	}
	key := p.trustKey(f)
	if place.Within(key, p.sources.Copies) {
		key = key[len(p.sources.Copies):]
	}
	return slices.Contains(p.trusted.Files[key], entry())
}

// trustKey resolves the links on the way to the project, and no others: a file
// that is only a link to a trusted one earns nothing by it.
func (p *Policy) trustKey(f *File) string {
	return p.sources.Disk.Real(f.Root) + strings.TrimPrefix(f.Path, f.Root)
}

func (p *Policy) trustFile() string { return p.sources.StateDir + "/trust.json" }

func (p *Policy) readTrust() (*trustStore, error) {
	store := &trustStore{Version: trustVersion, Files: map[string][]string{}}
	text, err := place.LocalDisk().ReadFile(p.trustFile(), maxFileBytes)
	if place.IsMissing(err) {
		return store, nil
	}
	if err = cmp.Or(err, json.Unmarshal([]byte(text), store)); err != nil {
		return &trustStore{}, fmt.Errorf("%s cannot be read (%w); mend it, or delete it and trust each project again", p.trustFile(), err)
	}
	if store.Version != trustVersion {
		return &trustStore{}, fmt.Errorf("%s has format version %d; upgrade intutic-gate", p.trustFile(), store.Version)
	}
	return store, nil
}

// Trust records the given entries, and no others, as trusted in the policy's files.
func (p *Policy) Trust(entries []Loosening) error {
	store, err := p.readTrust()
	if err != nil {
		return err
	}
	trusted := map[string][]string{}
	for key, kept := range store.Files {
		if !slices.ContainsFunc(p.Files, func(f *File) bool { return !f.isUsers() && p.trustKey(f) == key }) {
			trusted[key] = kept
		}
	}
	for _, f := range p.Files {
		for _, entry := range entries {
			if entry.File == f.Path {
				trusted[p.trustKey(f)] = append(trusted[p.trustKey(f)], entry.Entry)
			}
		}
	}
	store.Files, p.trusted = trusted, store
	text, err := json.Marshal(store, jsontext.WithIndent("  "), json.Deterministic(true))
	if err != nil {
		return err
	}
	return atomicfile.Write(p.trustFile(), append(text, '\n'), atomicfile.Private)
}
