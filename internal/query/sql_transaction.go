package query

// A transaction tracks the losses that a ROLLBACK would undo.
type transaction struct {
	open       bool
	branched   bool           // the script has tested something, so its ROLLBACK may not run
	losses     []int          // positions in reader.found
	savepoints map[string]int // how many statements had been found at each
}

func (s *statement) control(i int) {
	if s.depth > 0 && s.tokens[i].key != "COMMIT" {
		return // in a block, BEGIN and END are brackets
	}
	t, next := &s.transaction, s.at(i+1)
	switch s.tokens[i].key {
	case "BEGIN", "START":
		bare := next.kind == endOfText && s.dialect != SQLServer
		if bare || next.is("TRANSACTION", "TRAN", "WORK", "ISOLATION", "READ", "DEFERRED", "IMMEDIATE", "EXCLUSIVE") {
			if s.commitImplicitly(); !t.open {
				*t = transaction{open: s.dialect != ClickHouse && s.dialect != CQL}
			}
		}
	case "COMMIT", "END":
		if s.tokens[i].key == "COMMIT" || s.dialect != SQLServer {
			s.commit()
		}
	case "SAVEPOINT", "SAVE":
		if t.savepoints == nil {
			t.savepoints = map[string]int{}
		}
		t.savepoints[s.at(s.skip(i+1, "TRAN", "TRANSACTION")).key] = len(s.found)
	case "ROLLBACK", "ABORT":
		j := s.skip(i+1, "WORK", "TRAN", "TRANSACTION")
		since, saved := t.savepoints[s.at(s.skip(j, "TO", "SAVEPOINT")).key]
		if saved {
			s.undo(since)
		} else if !s.at(j).is("TO", "PREPARED") {
			s.undo(0)
			s.commit()
		}
		s.created = nil
	}
}

// undo clears the losses of the statements found from since on.
func (r *reader) undo(since int) {
	t := &r.transaction
	if !t.open || t.branched {
		return
	}
	for n := len(t.losses) - 1; n >= 0 && t.losses[n] >= since; n-- {
		if lost := &r.found[t.losses[n]]; r.undoesSchema() || lost.Loss == DeleteAll || lost.Loss == UpdateAll {
			lost.Loss = None
		}
		t.losses = t.losses[:n]
	}
}

// commit makes the losses so far final. Oracle is always in a transaction.
func (r *reader) commit() { r.transaction = transaction{open: r.dialect == Oracle} }

// commitImplicitly is for statements that end a transaction on servers that cannot undo them.
func (r *reader) commitImplicitly() {
	if !r.undoesSchema() {
		r.commit()
	}
}

func (r *reader) undoesSchema() bool {
	return r.dialect == Postgres || r.dialect == SQLite || r.dialect == SQLServer
}
