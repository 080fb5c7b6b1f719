package recipe

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/place"
)

const makeFlags = "-C|--directory= -f|--file|--makefile= -I|--include-dir= -o|--old-file= -W|--what-if= -j|--jobs=? -l|--load-average=? " +
	"-O|--output-sync=? -E|--eval= -B|--always-make -i|--ignore-errors -n|--dry-run|--just-print|--recon"

// A maker is one run of GNU make.
type maker struct {
	Host
	file, goal string
	always     bool

	vars map[string]makeVariable
	// scope holds the variables of the targets, calls and loops under way, the innermost last.
	scope []binding
	// expanding holds the variables under way, which make does not let refer to themselves.
	expanding map[string]bool
	// unset holds the text that stands for each variable that nothing sets.
	unset     map[rune]bool
	exported  map[string]bool
	exportAll bool

	targets  map[string]*target
	patterns []string
	// made holds when each target that has been visited would last have changed.
	made map[string]time.Time
}

type target struct {
	needs, recipe []string
	// settings are its own assignments, which its prerequisites inherit.
	settings []string
	// stem is what % stands for in a static pattern rule.
	stem  string
	phony bool
}

// Make follows make with these arguments.
func Make(h Host, args []string) error {
	a := argv.Spec{Flags: makeFlags}.Parse(args)
	if a.Has("-n|-q|--question|-t|--touch|-v|--version|-h|--help") {
		return nil
	}
	for _, dir := range a.Values("-C") {
		h.Dir = place.Join(h.Dir, dir)
	}
	m := &maker{
		Host: h, always: a.Has("-B"), vars: map[string]makeVariable{}, expanding: map[string]bool{}, unset: map[rune]bool{},
		exported: map[string]bool{}, targets: map[string]*target{}, made: map[string]time.Time{},
	}
	goals := m.takeOperands(a.Operands)
	if len(goals) > 0 {
		m.goal = goals[0]
	}
	for _, text := range a.Values("-E") {
		m.read(text)
	}
	if !a.Has("-f") {
		m.include(m.first(m.Dir, "GNUmakefile", "makefile", "Makefile"))
	}
	for _, name := range a.Values("-f") {
		if name == "-" {
			name = "/dev/stdin"
		}
		m.include(m.first(m.Dir, name))
	}
	if len(goals) == 0 {
		goals = strings.Fields(m.expand(m.vars[".DEFAULT_GOAL"].text))
	}
	for _, m.goal = range goals {
		m.make(m.goal)
	}
	return m.err()
}

// takeOperands sets the variables that make starts with, and returns the goals.
func (m *maker) takeOperands(operands []string) (goals []string) {
	// The command line's variables reach every make that this one starts.
	self := "make"
	for _, operand := range operands {
		if name, value, ok := strings.Cut(operand, "="); ok {
			name = strings.TrimRight(name, ":")
			m.vars[name], m.exported[name] = makeVariable{text: value, fixed: true}, true
			self += " " + quote(operand)
		} else if strings.Trim(operand, "0123456789") != "" { // a number is the value of -j
			goals = append(goals, operand)
		}
	}
	for name, value := range map[string]string{"MAKE": self, "RM": "rm -f", "SHELL": "/bin/sh", "CURDIR": m.Dir, "MAKECMDGOALS": strings.Join(goals, " ")} {
		if !m.vars[name].fixed {
			m.vars[name] = makeVariable{text: value, expanded: true}
		}
	}
	return goals
}

// remade is later than any file's time.
func remade() time.Time { return time.Unix(1<<40, 0) }

// make visits a target and what it needs, and returns when it would last have changed.
func (m *maker) make(name string) time.Time {
	changed, visited := m.made[name]
	if visited || hasUnknown(name) || !m.enter() {
		return changed
	}
	defer m.leave()
	m.made[name] = changed
	t := m.ruleFor(name)
	info := m.Disk.Stat(place.Join(m.Dir, name))
	outdated := t.phony || m.always || info == nil
	if !outdated {
		changed = info.ModTime()
	}
	outer := len(m.scope)
	for _, setting := range t.settings {
		m.assign(setting, m.bind)
	}
	orderOnly := false
	for _, need := range t.needs {
		if need == "|" {
			orderOnly = true
		} else if m.make(need).After(changed) && !orderOnly {
			outdated = true
		}
	}
	if outdated {
		changed = remade()
		m.runRecipe(name, t)
	}
	m.scope, m.made[name] = m.scope[:outer], changed
	return changed
}

// ruleFor completes a target that has no recipe from the pattern rules. Those
// that make one file from another are passed over: they compile, and are many.
func (m *maker) ruleFor(name string) target {
	var t target
	if own := m.targets[name]; own != nil {
		t = *own
	}
	if len(t.recipe) > 0 || t.phony {
		return t
	}
	for _, pattern := range m.patterns {
		rule := m.targets[pattern]
		stem, fits := matchStem(pattern, name)
		if !m.spend(0) || !fits || len(rule.recipe) == 0 || len(t.recipe) > 0 && len(stem) >= len(t.stem) {
			continue
		}
		if !slices.ContainsFunc(rule.needs, func(need string) bool { return strings.Contains(need, "%.") || strings.HasSuffix(need, "/%") }) {
			t.recipe, t.stem = rule.recipe, stem
			t.needs, t.settings = slices.Concat(withStem(rule.needs, stem), t.needs), slices.Concat(rule.settings, t.settings)
		}
	}
	return t
}

func (m *maker) runRecipe(name string, t target) {
	needs, _, _ := strings.Cut(strings.Join(t.needs, " "), "|")
	first, _, _ := strings.Cut(needs, " ")
	for variable, value := range map[string]string{"@": name, "<": first, "^": needs, "+": needs, "?": needs, "*": t.stem} {
		m.bind(variable, makeVariable{text: value, expanded: true})
	}
	var steps []Step
	for _, line := range t.recipe {
		// A variable may hold several lines, each for a shell of its own.
		for _, command := range joinContinued(lines(m.expand(line))) {
			code, mayFail := cutPrefixes(m.withoutUnsetPrefix(command))
			if m.targets[".ONESHELL"] != nil && len(steps) > 0 {
				steps[0].Code += "\n" + code
			} else if code != "" {
				steps = append(steps, Step{File: m.file, Goal: m.goal, Dir: m.Dir, Code: code, MayFail: mayFail})
			}
		}
	}
	for _, step := range steps {
		if step.Env = m.environment(step.Code); m.err() == nil {
			m.Run(step)
		}
	}
}

// withoutUnsetPrefix drops a variable such as $(Q) that stands against a command's name.
func (m *maker) withoutUnsetPrefix(command string) string {
	if rest := strings.TrimLeftFunc(command, func(r rune) bool { return m.unset[r] }); rest != "" && rest[0] >= 'a' && rest[0] <= 'z' {
		return rest
	}
	return command
}

// environment returns the exported variables. Of a bare "export", only those that code names.
func (m *maker) environment(code string) (env []string) {
	names := slices.Collect(maps.Keys(m.exported))
	if m.exportAll || m.targets[".EXPORT_ALL_VARIABLES"] != nil {
		names = append(names, strings.FieldsFunc(code, func(r rune) bool { return !isNameRune(r) })...)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if v, defined := m.variable(name); defined && m.spend(len(v.text)) {
			env = append(env, name+"="+m.value(name))
		}
	}
	return env
}

func (m *maker) output(code string) string {
	output := m.Run(Step{File: m.file, Goal: cmp.Or(m.goal, "all"), Dir: m.Dir, Code: code, Captured: true})
	return strings.ReplaceAll(strings.TrimRight(output, "\n"), "\n", " ")
}

func matchStem(pattern, word string) (stem string, fits bool) {
	prefix, suffix, wild := strings.Cut(pattern, "%")
	if !wild {
		return "", pattern == word
	}
	stem, starts := strings.CutPrefix(word, prefix)
	stem, ends := strings.CutSuffix(stem, suffix)
	return stem, starts && ends
}

func withStem(patterns []string, stem string) []string {
	words := make([]string, len(patterns))
	for i, pattern := range patterns {
		words[i] = strings.Replace(pattern, "%", stem, 1)
	}
	return words
}

func isNameRune(r rune) bool {
	return r == '_' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
}
