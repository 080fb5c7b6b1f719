package replay

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/call"
	"intutic-gate/internal/chaos"
	"intutic-gate/internal/journal"
)

// A Call is one replayed call, fit to be shown: it holds no credential.
type Call struct {
	Place
	Time  time.Time      `json:"time,omitzero"`
	Tool  string         `json:"tool"`
	Input jsontext.Value `json:"input"`
	// Redacted and Cut say that the record lacked a part of the arguments, so
	// the call was judged without it.
	Redacted bool `json:"redacted,omitzero"`
	Cut      bool `json:"cut,omitzero"`

	// Ruling, Code and Reason are the new answer, after any fault.
	Ruling
	Code   call.Code `json:"code,omitempty"`
	Reason string    `json:"reason,omitempty"`
	// Fault is the id of the one that fired, or whose hold the call retried.
	Fault string `json:"fault,omitempty"`

	// Was is the old verdict, if there is one. Changed or Unsure is set if the rules now give another.
	Was     Ruling `json:"was,omitzero"`
	Changed bool   `json:"changed,omitzero"`
	Unsure  bool   `json:"unsure,omitzero"`
}

func describe(r *record, injected chaos.Outcome) *Call {
	const longestName = 256
	c := &Call{
		Place: r.Place, Time: r.time, Tool: journal.Clean(r.call.Tool, longestName),
		Ruling: rulingOf(r.now), Code: r.now.Code, Reason: r.now.Reason,
		Was: r.was, Changed: r.differs() && !r.unsure, Unsure: r.unsure,
	}
	if e := r.entry; e != nil && e.Input != nil {
		c.Input, c.Redacted, c.Cut = e.Input, e.Redacted, e.Cut
	} else if c.Input = r.decision.Arguments().JSON; c.Input == nil {
		c.Input = journal.Redacted(r.call, call.Request{}, nil).JSON // the gate ran out of time
	}
	if injected.Fault != nil {
		v := injected.Verdict
		c.Fault, c.Verdict, c.Code, c.Reason = injected.Fault.ID, journal.VerdictOf(v), v.Code, v.Reason
	}
	return c
}
