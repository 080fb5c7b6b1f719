package replay

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/harness"
	"intutic-gate/internal/journal"
)

// A record is one call on its way through a replay, or a line that holds none.
type record struct {
	Place
	// call is nil for a line that holds none, and err is set if that is a fault.
	call *call.Call
	err  error
	// time is zero where the line gives none.
	time time.Time
	// entry is the journal's line, if the call came from one.
	entry *journal.Entry

	judgement
}

// A decoder tells each line's format by itself, so one file may mix them.
type decoder struct {
	dir    string
	starts sessionStarts
}

func (d *decoder) appendRecords(records []record, l line) []record {
	if journal.IsEntry(l.text) {
		return append(records, readEntry(l))
	}
	// A line that does not parse is left to the harnesses, which say why.
	value, _ := call.ParseLenient(l.text)
	switch {
	case value.Get("v") != nil && value.Get("verdict") != nil:
		return append(records, readEntry(l))
	case value.Get("runId") != nil && value.Get("component") != nil:
		return append(records, record{Place: l.Place}) // a run's event has no arguments
	case isTranscript(value):
		return d.appendTranscript(records, l.Place, value)
	}
	return append(records, d.readPayload(l.Place, l.text, timeOf(value)))
}

func readEntry(l line) record {
	e, err := journal.Parse(l.text)
	r := record{Place: l.Place, err: err}
	// An entry with no tool is the refusal of a call that could not be read.
	if err == nil && e.Verdict != journal.Ran && e.Tool != "" {
		r.entry, r.time = e, e.Time
		if r.call, r.err = e.Call(); r.err != nil {
			r.call = nil
		}
	}
	return r
}

func (d *decoder) readPayload(at Place, payload []byte, made time.Time) record {
	// This process's variables say nothing about the agent that made the call.
	event, err := harness.Decode(payload, harness.Environment{
		Dir: func() (string, error) { return d.dir, nil }, Getenv: func(string) string { return "" },
	})
	r := record{Place: at, err: err, time: made}
	if c := event.Call; err == nil && !c.Ran {
		c.StartDir = cmp.Or(c.StartDir, d.starts.of(c.SessionID, c.Dir))
		r.call = c
	}
	return r
}

// timeOf reads a line's timestamp, which is RFC 3339 or milliseconds since 1970.
func timeOf(line *call.Value) time.Time {
	stamp := line.Get("timestamp")
	if stamp == nil {
		return time.Time{}
	}
	if millis, err := strconv.ParseInt(strings.Trim(string(stamp.AppendJSON(nil)), `"`), 10, 64); err == nil {
		// A number in another unit gives no date of this era, and so no time.
		if made := time.UnixMilli(millis).UTC(); made.Year() >= 2000 && made.Year() <= 9999 {
			return made
		}
	}
	made, _ := time.Parse(time.RFC3339, stamp.Text())
	return made
}

// sessionStarts remembers the folder that each recent session began in, since
// a session's project does not follow cd.
type sessionStarts struct{ recent, older map[string]string }

// of returns where the session began, which is dir if it is new.
func (s *sessionStarts) of(session, dir string) string {
	const mostSessions, longest = 4096, 4 << 10
	if session == "" || len(session)+len(dir) > longest {
		return ""
	}
	if start, known := s.recent[session]; known {
		return start
	}
	start := cmp.Or(s.older[session], dir)
	if s.recent == nil || len(s.recent) == mostSessions {
		s.older, s.recent = s.recent, map[string]string{}
	}
	s.recent[session] = start
	return start
}
