package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"intutic-gate/internal/journal"
)

// journalRows ask that a long history cost a call nothing, alone or in a team, and that redaction stay linear.
func journalRows(typical *workload) []row {
	status := func(s setting) *workload { return check(bash("git status")).in(s) }
	aged := func(s setting) setting { s.prepare = fillJournal; return s }
	inTeam := status(loggedIn(0)).named("the same with an empty journal")
	return append([]row{
		{"Typical `check`, after a million journal lines", wallTime, status(aged(setting{})), 1.15, typical},
		{"Typical `check`, after a million journal lines, control plane on loopback", wallTime, status(aged(loggedIn(0))), 1.15, inTeam},
	}, tenfold("200 KB of refused commands", 200_000, refusals)...)
}

// refusals is a line in which every command is refused, so that each has a reason to redact.
func refusals(size int) *workload {
	var line strings.Builder
	for i := 0; line.Len() < size; i++ {
		fmt.Fprintf(&line, "rm -rf /data%d/shop; ", i)
	}
	return check(bash(line.String())).refusedBy("destructive.fs.outside")
}

// fillJournal records a million decisions, of which rotation keeps as many as it would for a user.
func fillJournal(space workspace) error {
	const million = 1_000_000
	writer := journal.NewWriter(journal.Dir(space.path("home/.intutic/gate")))
	entry := journal.Entry{Time: time.Now(), Verdict: journal.Allow, Tool: "Bash", Input: []byte(`{"command":"git status"}`)}
	var err error
	for i := 0; i < million && err == nil; i++ {
		entry.ID = fmt.Sprintf("d_%016x", i)
		err = writer.Append(&entry)
	}
	return errors.Join(err, writer.Close())
}
