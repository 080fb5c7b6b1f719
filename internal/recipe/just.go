package recipe

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/place"
)

const (
	justFlags = "-f|--justfile= -d|--working-directory= --dotenv-filename= -E|--dotenv-path= --shell= --shell-arg= --color= --set="
	justIdle  = "-n|--dry-run|-l|--list|-s|--show|--summary|--dump|--evaluate|--variables|--fmt|--init|--groups|--choose|-e|--edit|" +
		"--completions|--changelog|--man|--usage|-h|--help|-V|--version"
)

// A justfile is one file of just's, with those that it imports.
type justfile struct {
	Host
	file, workDir, goal string
	// expressions holds each variable as written, and values those that have been worked out.
	expressions map[string][]string
	values      map[string]string
	exported    map[string]bool
	settings    map[string]bool
	recipes     map[string]*justRecipe
	aliases     map[string]string
	// modules holds where each module is said to be, or "".
	modules map[string]string
	// fallback is the recipe that runs when none is named.
	fallback string
	done     map[string]bool
}

type justRecipe struct {
	params []justParam
	// needs and attributes are tokens.
	needs, attributes []string
	body              []string
}

type justParam struct {
	name               string
	preset             []string
	variadic, exported bool
}

// Just follows just with these arguments.
func Just(h Host, args []string) error {
	args = slices.Clone(args)
	for i := 0; i+2 < len(args); i++ {
		if args[i] == "--set" { // it takes two values
			args = slices.Replace(args, i+1, i+3, args[i+1]+"="+args[i+2])
		}
	}
	a := argv.Spec{Flags: justFlags, Style: argv.Ordered}.Parse(args)
	if a.Has(justIdle) {
		return nil
	}
	overrides, words, from := a.Values("--set"), a.Operands, h.Dir
	for len(words) > 0 && strings.Contains(words[0], "=") {
		overrides, words = append(overrides, words[0]), words[1:]
	}
	if len(words) > 0 && strings.Contains(words[0], "/") {
		dir, name := path.Split(words[0])
		from, words = place.Join(from, dir), append(strings.Fields(name), words[1:]...)
	}
	file, text := h.first(h.Dir, a.Values("-f")...)
	if !a.Has("-f") {
		file, text = h.nearest(from, "justfile", "Justfile", ".justfile")
	}
	j := newJustfile(h, file, text)
	if a.Has("-d") {
		j.workDir = place.Join(h.Dir, a.Value("-d"))
	}
	for _, override := range overrides {
		name, value, _ := strings.Cut(override, "=")
		j.values[name] = value
	}
	j.runAll(words)
	return j.err()
}

func newJustfile(h Host, file, text string) *justfile {
	j := &justfile{
		Host: h, file: file, workDir: path.Dir(file), expressions: map[string][]string{}, values: map[string]string{},
		exported: map[string]bool{}, settings: map[string]bool{}, recipes: map[string]*justRecipe{}, aliases: map[string]string{},
		modules: map[string]string{}, done: map[string]bool{},
	}
	j.read(file, text)
	return j
}

// runAll runs the recipes that words name, each with the arguments that it takes.
func (j *justfile) runAll(words []string) {
	if len(words) == 0 {
		words = []string{j.fallback}
	}
	for len(words) > 0 && j.spend(0) {
		name, inner, _ := strings.Cut(words[0], "::")
		if source, isModule := j.modules[name]; isModule {
			file, text := j.first(path.Dir(j.file), name+".just", name+"/mod.just", name+"/justfile", cmp.Or(source, name)+"/mod.just", cmp.Or(source, name))
			newJustfile(j.Host, file, text).runAll(append(strings.Fields(inner), words[1:]...))
			return
		}
		j.goal, words = cmp.Or(j.aliases[name], name), words[1:]
		r := j.recipes[j.goal]
		if r == nil {
			return
		}
		count := min(len(r.params), len(words))
		if count > 0 && r.params[count-1].variadic {
			count = len(words)
		}
		j.run(j.goal, words[:count])
		words = words[count:]
	}
}

func (j *justfile) run(name string, args []string) {
	r, key := j.recipes[name], name+"\x00"+strings.Join(args, "\x00")
	if r == nil || j.done[key] || !j.enter() {
		return
	}
	defer j.leave()
	j.done[key] = true
	step, params := Step{File: j.file, Goal: j.goal, Dir: j.workDir}, map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(j.expressions)) {
		if j.spend(0) && (j.exported[name] || j.settings["export"]) {
			step.Env = append(step.Env, name+"="+j.variable(name, nil))
		}
	}
	for i, param := range r.params {
		switch {
		case i >= len(args):
			params[param.name] = j.evaluate(param.preset, params)
		case param.variadic:
			params[param.name] = strings.Join(args[i:], " ")
		default:
			params[param.name] = args[i]
		}
		if param.exported || j.settings["export"] {
			step.Env = append(step.Env, param.name+"="+params[param.name])
		}
	}
	if j.settings["positional-arguments"] || slices.Contains(r.attributes, "positional-arguments") {
		step.Args = append([]string{name}, args...)
	}
	if at := slices.Index(r.attributes, "working-directory"); at >= 0 && at+2 < len(r.attributes) {
		step.Dir = place.Join(step.Dir, j.evaluate(r.attributes[at+2:at+3], nil))
	} else if slices.Contains(r.attributes, "no-cd") {
		step.Dir = j.Dir
	}
	after := j.runNeeds(r.needs, params)
	j.runBody(r, step, params)
	j.runNeeds(after, params)
}

// runNeeds runs the dependencies up to "&&", and returns those after it.
func (j *justfile) runNeeds(tokens []string, params map[string]string) []string {
	e := expression{justfile: j, tokens: tokens, params: params}
	for len(e.tokens) > 0 && !e.accept("&&") {
		var args []string
		bracketed := e.accept("(")
		name := e.next()
		for bracketed && len(e.tokens) > 0 && !e.accept(")") {
			args = append(args, e.sum())
		}
		j.run(name, args)
	}
	return e.tokens
}

func (j *justfile) runBody(r *justRecipe, step Step, params map[string]string) {
	body := make([]string, len(r.body))
	for i, line := range r.body {
		body[i] = j.interpolate(line, params)
	}
	if len(body) == 0 || j.err() != nil {
		return
	}
	if command, hasShebang := strings.CutPrefix(body[0], "#!"); hasShebang || slices.Contains(r.attributes, "script") {
		if step.Code = strings.Join(body, "\n"); hasShebang {
			step.Interpreter = strings.Fields(command)
		}
		j.Run(step)
		return
	}
	for _, line := range joinContinued(body) {
		if step.Code, step.MayFail = cutPrefixes(line); step.Code != "" {
			j.Run(step)
		}
	}
}

func (j *justfile) interpolate(line string, params map[string]string) string {
	var out strings.Builder
	for j.spend(0) {
		before, rest, found := strings.Cut(line, "{{")
		if out.WriteString(before); !found {
			break
		}
		var source string
		if line, found = strings.CutPrefix(rest, "{{"); found {
			out.WriteString("{{")
		} else {
			source, line, _ = strings.Cut(rest, "}}")
			tokens, _ := justTokens(source)
			out.WriteString(j.evaluate(tokens, params))
		}
	}
	return out.String()
}
