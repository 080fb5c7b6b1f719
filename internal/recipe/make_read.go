package recipe

import (
	"cmp"
	"slices"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/place"
)

// A branch is one conditional that is being read.
type branch struct {
	// skipped is set while its lines do not count, and settled once a later "else" cannot.
	skipped, settled bool
}

func (m *maker) include(file, text string) {
	if file != "" {
		m.file = cmp.Or(m.file, file)
		m.vars["MAKEFILE_LIST"] = makeVariable{text: m.vars["MAKEFILE_LIST"].text + " " + file, expanded: true}
		m.read(text)
	}
}

// read takes in a makefile's variables and rules.
func (m *maker) read(text string) {
	if !m.spend(len(text)) || !m.enter() {
		return
	}
	defer m.leave()
	var branches []branch
	// open holds the targets that a line with a tab belongs to.
	var open []*target
	for rest := joinContinued(lines(text)); len(rest) > 0 && m.err() == nil; rest = rest[1:] {
		skipped := len(branches) > 0 && branches[len(branches)-1].skipped
		if command, isRecipe := strings.CutPrefix(rest[0], "\t"); isRecipe && open != nil {
			if !skipped {
				m.addCommand(open, command)
			}
			continue
		}
		line := strings.TrimSpace(withoutComment(strings.ReplaceAll(rest[0], "\\\n", " ")))
		word, tail := cutWord(line)
		switch {
		case line == "":
		case argv.OneOf("ifeq|ifneq|ifdef|ifndef|else|endif", word):
			branches = m.conditional(branches, word, tail)
		case word == "define" || argv.OneOf("export|override", word) && strings.HasPrefix(tail, "define "):
			end := slices.IndexFunc(rest, func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "endef") })
			if end < 1 {
				return
			}
			if _, name, _ := strings.Cut(line, "define"); !skipped {
				m.define(m.expand(strings.Trim(name, " \t:?+=")), makeVariable{text: strings.Join(rest[1:end], "\n")})
			}
			rest, open = rest[end:], nil
		case !skipped:
			open = m.statement(line, word, tail)
		}
	}
}

func (m *maker) addCommand(targets []*target, command string) {
	for _, t := range targets {
		if m.spend(0) {
			t.recipe = append(t.recipe, strings.ReplaceAll(command, "\\\n\t", "\\\n"))
		}
	}
}

func (m *maker) conditional(branches []branch, word, tail string) []branch {
	next := branch{}
	switch last := len(branches) - 1; {
	case word != "else" && word != "endif":
		next.settled = last >= 0 && branches[last].skipped
	case last < 0:
		return nil
	case word == "endif":
		return branches[:last]
	default:
		next.settled, branches = branches[last].settled, branches[:last]
		word, tail = cutWord(tail)
	}
	if next.skipped = next.settled; !next.skipped {
		holds, known := m.test(word, tail)
		next.skipped, next.settled = known && !holds, known && holds
	}
	return append(branches, next)
}

func (m *maker) test(word, operands string) (holds, known bool) {
	var left, right string
	switch fields := strings.Fields(operands); {
	case word == "":
		return true, true
	case word == "ifdef" || word == "ifndef":
		left = "$(" + operands + ")"
	case strings.HasPrefix(operands, "("):
		sides := append(splitArguments(strings.TrimSuffix(operands[1:], ")"), 2), "")
		left, right = sides[0], sides[1]
	case len(fields) == 2:
		left, right = strings.Trim(fields[0], `"'`), strings.Trim(fields[1], `"'`)
	default:
		return false, false
	}
	left, right = m.tested(left), m.tested(right)
	return (left == right) == (word == "ifeq" || word == "ifndef"), !hasUnknown(left + right)
}

// statement reads a directive, an assignment or a rule, and returns a rule's targets.
func (m *maker) statement(line, word, tail string) []*target {
	at := indexOutside(line, ":=")
	switch {
	case argv.OneOf("include|-include|sinclude", word) && at < 0:
		for _, name := range strings.Fields(m.expand(tail)) {
			names := []string{name}
			if place.HasGlob(name) {
				names = m.wildcard(name)
			}
			for _, name := range names {
				m.include(m.first(m.Dir, name))
			}
		}
	case word == "export" && at < 0:
		m.exportAll = m.exportAll || tail == ""
		for _, name := range strings.Fields(m.expand(tail)) {
			m.exported[name] = true
		}
	case at < 0:
		m.expand(line) // for $(eval …) and $(shell …)
	case isAssignment(line, at):
		m.assign(line, m.define)
	default:
		return m.rule(strings.Fields(m.expand(strings.TrimSuffix(line[:at], "&"))), strings.TrimPrefix(line[at+1:], ":"))
	}
	return nil
}

func isAssignment(line string, at int) bool {
	return at >= 0 && strings.HasPrefix(strings.TrimLeft(line[at:], ":"), "=")
}

func (m *maker) rule(names []string, tail string) []*target {
	targets := make([]*target, len(names))
	for i, name := range names {
		targets[i] = m.target(name)
	}
	if isAssignment(tail, indexOutside(tail, ":=;")) {
		for _, t := range targets {
			t.settings = append(t.settings, strings.TrimSpace(tail))
		}
		return nil
	}
	if at := indexOutside(tail, ";"); at >= 0 {
		m.addCommand(targets, tail[at+1:])
		tail = tail[:at]
	}
	pattern, needs, isStatic := strings.Cut(strings.ReplaceAll(m.expand(tail), "|", " | "), ":")
	if !isStatic {
		needs = pattern
	}
	for i, t := range targets {
		if !m.spend(len(needs)) {
			break
		}
		own := strings.Fields(needs)
		if isStatic {
			t.stem, _ = matchStem(strings.TrimSpace(pattern), names[i])
			own = withStem(own, t.stem)
		}
		t.needs = append(t.needs, own...)
		switch name := names[i]; {
		case name == ".PHONY":
			for _, name := range own {
				m.target(name).phony = true
			}
		case m.vars[".DEFAULT_GOAL"].text == "" && !strings.Contains(name, "%") && (name[0] != '.' || strings.Contains(name, "/")):
			m.vars[".DEFAULT_GOAL"] = makeVariable{text: name}
		}
	}
	return targets
}

func (m *maker) target(name string) *target {
	if m.targets[name] == nil {
		if m.targets[name] = new(target); strings.Contains(name, "%") {
			m.patterns = append(m.patterns, name)
		}
	}
	return m.targets[name]
}

// joinContinued joins each line that ends in a backslash to the next, keeping the break.
func joinContinued(all []string) []string {
	var joined []string
	start := 0
	for i, line := range all {
		if backslashes := len(line) - len(strings.TrimRight(line, `\`)); backslashes%2 == 0 || i == len(all)-1 {
			joined, start = append(joined, strings.Join(all[start:i+1], "\n")), i+1
		}
	}
	return joined
}

func withoutComment(line string) string {
	if at := indexOutside(line, "#"); at >= 0 {
		line = line[:at]
	}
	return strings.ReplaceAll(line, `\#`, "#")
}

func cutWord(line string) (word, tail string) {
	if at := strings.IndexAny(line, " \t("); at >= 0 {
		return line[:at], strings.TrimSpace(line[at:])
	}
	return line, ""
}

// indexOutside finds the first of chars that is neither escaped nor within brackets.
func indexOutside(text, chars string) int {
	depth := 0
	for i := range len(text) {
		switch c := text[i]; {
		case depth == 0 && strings.IndexByte(chars, c) >= 0 && (c != '#' || i == 0 || text[i-1] != '\\'):
			return i
		case c == '(' || c == '{':
			depth++
		case depth > 0 && (c == ')' || c == '}'):
			depth--
		}
	}
	return -1
}

// splitArguments splits at the commas outside brackets, into at most limit parts.
func splitArguments(text string, limit int) (args []string) {
	for at := indexOutside(text, ","); at >= 0 && len(args) < limit-1; at = indexOutside(text, ",") {
		args, text = append(args, text[:at]), text[at+1:]
	}
	return append(args, text)
}
