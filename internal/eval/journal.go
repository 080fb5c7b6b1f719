package eval

import "context"

type journalState struct{}

// record writes the decision to the journal.
func (g *Gate) record(context.Context, *Decision) {}

// JournalConfig says where decisions are recorded.
type JournalConfig struct{}

func (*journalState) close() error { return nil }
