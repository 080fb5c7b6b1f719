package eval

import (
	"context"

	"intutic-gate/internal/journal"
)

type journalState struct{}

// record writes the decision to the journal.
func (g *Gate) record(context.Context, *Decision) {}

// JournalConfig says where decisions are recorded.
type JournalConfig struct{}

func (*journalState) close() error { return nil }

// Arguments returns the call's arguments, fit to be stored and sent. They are
// empty where the call could not be read.
func (d *Decision) Arguments() journal.Arguments {
	c := d.Call
	if c == nil {
		return journal.Arguments{}
	}
	analysis := c.Analysis
	if d.Failure != nil {
		analysis = nil // it may have stopped short of a write to a secret file
	}
	return journal.Redacted(c.Call, c.Request, analysis)
}
