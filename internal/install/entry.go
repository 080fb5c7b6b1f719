package install

import "cmp"

// An Entry is the gate's hook as it stands in a file.
type Entry struct {
	File string
	// Binary is the gate that it names.
	Binary string
	// Flaw says how it differs from what install writes.
	Flaw string
	// MissesOutcomes is set if the entry that follows a call is absent or flawed. Calls are judged all the same.
	MissesOutcomes bool
	// Unreadable names what the file has that makes the harness skip it.
	Unreadable string
	// Command is the process that the harness starts. It is set only for an
	// entry that is exactly what install writes, so it is safe to run.
	Command []string
	// Err is set, alone with File, for a file that cannot be read.
	Err error

	pointer string
}

// Entries returns the harness's entries in a scope: none, or one for each of its files.
func (h Harness) Entries(m Machine, scope Scope) []Entry {
	var entries, missing []Entry
	for _, t := range h.targets(m, scope) {
		text, _, err := readFile(t.file)
		entry, formatErr := h.format.read(text, t)
		if err = cmp.Or(err, formatErr); err != nil {
			entry = &Entry{Err: err}
		}
		switch {
		case t.afterTool && len(entries) > 0:
			entries[len(entries)-1].MissesOutcomes = entry == nil || entry.Command == nil
		case !t.afterTool && entry != nil:
			entry.File = t.file
			entries = append(entries, *entry)
		case !t.afterTool:
			missing = append(missing, Entry{File: t.file, Flaw: "it is missing"})
		}
	}
	if len(entries) == 0 {
		return nil
	}
	return append(entries, missing...)
}
