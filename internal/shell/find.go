package shell

import (
	"path"
	"slices"
	"strings"

	"intutic-gate/internal/argv"
)

// A search is what a finder selects, reduced to what a path pattern can say.
type search struct {
	starts, names []string
	// narrowed is set by a test that picks few files in a way no pattern shows.
	narrowed, shallow bool
}

// patterns returns a pattern for each start and name. ** stands for any depth.
func (w *walker) patterns(s search) []string {
	names := s.names
	switch {
	case len(names) > 0:
	case s.narrowed:
		names = []string{w.opaque()}
	default:
		names = []string{"*"}
	}
	if len(s.starts) == 0 {
		s.starts = []string{"."}
	}
	var patterns []string
	for _, start := range s.starts {
		if start = strings.TrimSuffix(start, "/") + "/"; !s.shallow {
			start += "**/"
		}
		for _, name := range names {
			if w.spend(16 + len(start) + len(name)) {
				patterns = append(patterns, start+name)
			}
		}
	}
	return patterns
}

func (w *walker) find(p *Program) bool {
	args := p.Args[1:]
	for len(args) > 0 && argv.OneOf("-H|-L|-P|-E|-x|-s|-O*|--", args[0]) {
		args = args[1:]
	}
	var s search
	for len(args) > 0 && !strings.HasPrefix(args[0], "-") && args[0] != "(" && args[0] != "!" {
		s.starts, args = append(s.starts, args[0]), args[1:]
	}
	commands := s.readExpression(args)
	p.Selects = w.patterns(s)
	for _, command := range commands {
		w.forEach(p.marked(command), "{}", markAll(p.Selects))
	}
	return len(commands) > 0 && !slices.Contains(args, "-delete")
}

// readExpression reads find's tests, and returns the commands that it runs.
func (s *search) readExpression(args []string) (commands [][]string) {
	negated, groupNegated, acted := false, false, false
	for i := 0; i < len(args); i++ {
		arg, value := args[i], ""
		if i+1 < len(args) {
			value = args[i+1]
		}
		selects := negated == groupNegated && !acted
		switch arg {
		case "!", "-not":
			negated = true
			continue
		case "(":
			groupNegated = groupNegated || negated
		case ")":
			groupNegated = false
		case "-name", "-iname":
			if i++; selects {
				s.names = append(s.names, value)
			}
		case "-path", "-ipath", "-wholename":
			if i++; selects {
				s.names = append(s.names, strings.TrimPrefix(strings.TrimPrefix(value, "./"), "*/"))
			}
		case "-regex", "-iregex", "-lname", "-inum", "-samefile", "-xtype", "-size", "-newer", "-perm":
			i++
			s.narrowed = s.narrowed || selects
		case "-empty":
			s.narrowed = s.narrowed || selects
		case "-type":
			i++
			s.narrowed = s.narrowed || selects && value != "f" && value != "d"
		case "-maxdepth":
			i++
			s.shallow = value == "1"
		case "-prune":
			// "TESTS -prune -o …" names what is left alone.
			if value == "-o" || value == "-or" {
				s.names, s.narrowed = nil, false
			}
		case "-delete":
			acted = true // tests that follow come too late to save anything
		case "-exec", "-execdir", "-ok", "-okdir":
			end := i + 1
			for end < len(args) && args[end] != ";" && (args[end] != "+" || args[end-1] != "{}") {
				end++
			}
			commands, i = append(commands, args[i+1:end]), end
		}
		negated = false
	}
	return commands
}

func (w *walker) fd(p *Program) bool {
	args := p.Args[1:]
	var command []string
	if at := slices.IndexFunc(args, func(arg string) bool { return argv.OneOf("-x|-X|--exec|--exec-batch", arg) }); at >= 0 {
		args, command = args[:at], slices.Clone(args[at+1:])
	}
	a := argv.Spec{Flags: "-e|--extension= -t|--type= -d|--max-depth= -E|--exclude= -S|--size= --changed-within= --changed-before="}.Parse(args)
	s := search{starts: a.After(1).Operands, shallow: a.Value("-d") == "1"}
	for _, extension := range a.Values("-e") {
		s.names = append(s.names, "*."+extension)
	}
	if name := strings.Trim(strings.ReplaceAll(a.Operand(0), `\`, ""), "^$"); !slices.Contains([]string{"", ".", ".*"}, name) {
		s.names = append(s.names, name)
	}
	p.Selects = w.patterns(s)
	if len(command) == 0 {
		return false
	}
	if !slices.ContainsFunc(command, func(arg string) bool { return strings.Contains(arg, "{}") }) {
		command = append(command, "{}")
	}
	w.forEach(command, "{}", markAll(p.Selects))
	return true
}

func markAll(patterns []string) []string {
	marked := make([]string, len(patterns))
	for i, pattern := range patterns {
		marked[i] = mark(pattern)
	}
	return marked
}

// listedPaths returns the patterns that stand for the paths p prints.
func (w *walker) listedPaths(p *Program) ([]string, bool) {
	a := argv.Spec{}.Parse(p.Args[1:])
	switch name := p.Name(); {
	case p.Selects != nil:
		return markAll(p.Selects), true
	case name == "ls" && !a.Has("-l"):
		if a.Has("-d") || slices.ContainsFunc(a.Operands, p.IsPattern) {
			return p.marked(a.Operands), true
		}
		return []string{anyText}, true
	case name == "git" && a.Fits("ls-files !-o|--others|-i|--ignored|-d|--deleted|-m|--modified $"):
		return []string{mark("**/*")}, true
	case !strings.Contains(w.stdin.text, anyText) || strings.Contains(w.stdin.text, " "):
	case name == "sort" || name == "uniq" || name == "tac" || name == "tr" || name == "grep" && a.Has("-v"):
		return strings.Fields(w.stdin.text), true
	case name == "grep" || name == "head" || name == "tail":
		paths := strings.Fields(w.stdin.text)
		for i, listed := range paths {
			if path.Base(listed) == anyText {
				paths[i] = path.Dir(listed) + "/" + w.opaque()
			}
		}
		return paths, true
	}
	return nil, false
}
