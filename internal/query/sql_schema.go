package query

func (s *statement) create(i int) {
	j := s.skip(i+1, "OR", "REPLACE", "ALTER", "GLOBAL", "LOCAL", "PRIVATE", "TEMP", "TEMPORARY", "UNLOGGED", "VIRTUAL", "UNIQUE", "MATERIALIZED")
	object := s.at(j).key
	if s.at(j).kind != word {
		return
	}
	at := s.skip(j+1, "IF", "NOT", "EXISTS")
	name, _ := s.name(at)
	replaces := s.at(i + 2).is("REPLACE")
	s.commitImplicitly()
	switch {
	case !holdsData(object):
		name = ""
	case s.at(j-1).is("TEMP", "TEMPORARY"), at == j+1 && !replaces:
		// With IF NOT EXISTS it may be old, and full.
		s.remember(object, name)
	case replaces && (s.dialect == MySQL || s.dialect == ClickHouse) && !s.isScratch(object, name):
		s.report(Drop, "CREATE OR REPLACE "+object, name)
		return
	}
	s.write("CREATE "+object, name)
}

func holdsData(object string) bool {
	switch object {
	case "TABLE", "TABLES", "COLUMNFAMILY", "DATABASE", "SCHEMA", "KEYSPACE", "OWNED", "TABLESPACE":
		return true
	}
	return false
}

// selectInto notices the SELECT that creates a table.
func (s *statement) selectInto(i int) {
	if s.dialect != SQLServer && (s.dialect != Postgres || s.depth > 0) {
		return
	}
	for j, end := i+1, s.extent(i); j < end; j = s.after(j) {
		if s.tokens[j].key == "INTO" {
			name, _ := s.name(s.skip(j+1, "TEMP", "TEMPORARY", "UNLOGGED", "TABLE"))
			s.remember("TABLE", name)
			s.write("SELECT INTO", name)
			return
		}
	}
}

func (s *statement) drop(i int) {
	j := s.skip(i+1, "TEMPORARY", "PLUGGABLE")
	object := s.at(j).key
	if s.at(j).kind != word {
		return
	}
	s.commitImplicitly()
	first := s.skip(j+1, "IF", "EXISTS", "BY")
	if s.at(first).is("EMPTY") && s.dialect == ClickHouse {
		s.write("DROP "+object, "")
		return
	}
	_, next := s.name(first)
	// An Oracle user is a schema, and an extension takes the columns of its types with it.
	if holdsData(object) && !s.at(i+1).is("TEMPORARY") || s.at(j).is("USER", "EXTENSION") && s.at(next).is("CASCADE") {
		s.destroy(Drop, "DROP "+object, object, first)
	} else {
		s.write("DROP "+object, "")
	}
}

func (s *statement) truncate(i int) {
	first := s.skip(i+1, "TABLE", "IF", "EXISTS", "ONLY")
	if _, next := s.name(first); next == first && first == i+1 && (i > 0 || s.at(1).is("(")) || s.at(first).is("FROM", "ON") {
		return // the function, or a column
	}
	s.commitImplicitly()
	s.destroy(Truncate, "TRUNCATE", "TABLE", first)
}

// destroy reports the first of a list of names that is not scratch.
func (s *statement) destroy(loss Loss, verb, object string, first int) {
	for {
		name, next := s.name(first)
		if !s.isScratch(object, name) {
			s.report(loss, verb, name)
			return
		}
		if loss == Drop {
			delete(s.created, createdKey(object, name)) // a temporary table may have hidden a real one
		}
		if !s.at(next).is(",") {
			s.write(verb, name)
			return
		}
		first = s.skip(next+1, "ONLY")
	}
}

func (s *statement) alter(i int) {
	object := s.at(i + 1)
	if object.kind != word || object.is("COLUMN", "SESSION") {
		return
	}
	s.commitImplicitly()
	if !object.is("TABLE", "COLUMNFAMILY") {
		s.write("ALTER "+object.key, "")
		return
	}
	name, j := s.name(s.skip(i+2, "IF", "EXISTS", "ONLY"))
	loss, action := s.alteration(j, s.extent(i))
	if s.isScratch("TABLE", name) {
		loss = None
	}
	s.report(loss, "ALTER TABLE", name)
	s.found[len(s.found)-1].Summary += action
}

// alteration finds the first action of an ALTER TABLE that loses data.
func (s *statement) alteration(start, end int) (loss Loss, action string) {
	if s.dialect == SQLServer && s.at(end).is("DROP") && s.at(end+1).is("COLUMN") {
		return Drop, " DROP COLUMN" // here DROP also starts statements, so it ended this one
	}
	for j := start; j < end; j = s.after(j) {
		next := s.at(j + 1)
		switch s.tokens[j].key {
		case "RENAME":
			if next.is("TO", "AS") {
				s.created = nil // a name the script made may now be an old table's
			}
		case "DROP", "CLEAR":
			if next.is("PARTITION", "SUBPARTITION", "PART", "DETACHED") {
				return Drop, " DROP PARTITION"
			}
			if next.is("COLUMN") || s.tokens[j].key == "DROP" && !next.is("CONSTRAINT", "INDEX", "KEY", "PRIMARY", "FOREIGN", "UNIQUE", "CHECK",
				"DEFAULT", "NOT", "IDENTITY", "EXPRESSION", "PROJECTION", "STATISTICS", "PERIOD", "SYSTEM", "COMPACT", "UNUSED", "SUPPLEMENTAL", "ROW") {
				return Drop, " DROP COLUMN"
			}
		case "TRUNCATE":
			if next.is("PARTITION", "SUBPARTITION") {
				return Truncate, " TRUNCATE PARTITION"
			}
		case "DELETE", "UPDATE": // ClickHouse's mutations
			if (s.dialect != ClickHouse && j != start) || s.at(j-1).is("ON") {
				continue
			}
			if s.isFiltered(j, end) || s.tokens[j].key == "DELETE" && !next.is("WHERE") {
				return None, ""
			}
			if s.tokens[j].key == "DELETE" {
				return DeleteAll, " DELETE"
			}
			return UpdateAll, " UPDATE"
		}
	}
	return None, ""
}
