package recipe

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/place"
)

const (
	taskFlags = "-d|--dir= -t|--taskfile= -o|--output= -C|--concurrency= -I|--interval= --sort="
	taskIdle  = "-n|--dry|-l|--list|-a|--list-all|--summary|--status|-i|--init|-h|--help|--version|--completion"
)

// A taskRunner is one run of Task.
type taskRunner struct {
	Host
	goal string
	// given holds the command line's variables.
	given map[string]string
}

// A taskfile is one of Task's files, with the folder that its tasks run in.
type taskfile struct {
	file, dir string
	root      *yaml.Node
	// top is the file that includes it, or else itself.
	top *taskfile
}

func taskfileNames() []string {
	return []string{"Taskfile.yml", "taskfile.yml", "Taskfile.yaml", "taskfile.yaml", "Taskfile.dist.yml", "Taskfile.dist.yaml"}
}

// Task follows Task, the runner of Taskfile.yml, with these arguments.
func Task(h Host, args []string) error {
	a := argv.Spec{Flags: taskFlags}.Parse(args)
	if a.Has(taskIdle) {
		return nil
	}
	t, words := &taskRunner{Host: h, given: map[string]string{"USER_WORKING_DIR": h.Dir, "CLI_ARGS": ""}}, a.Operands
	if a.Separator >= 0 {
		for _, arg := range words[a.Separator:] {
			t.given["CLI_ARGS"] += quote(arg) + " "
		}
		words = words[:a.Separator]
	}
	var goals []string
	for _, word := range words {
		if name, value, ok := strings.Cut(word, "="); ok {
			t.given[name] = value
		} else {
			goals = append(goals, word)
		}
	}
	if len(goals) == 0 {
		goals = []string{"default"}
	}
	file, text := h.first(h.Dir, a.Values("-t")...)
	if !a.Has("-t") {
		file, text = h.nearest(place.Join(h.Dir, a.Value("-d")), taskfileNames()...)
	}
	f := t.parse(file, text, path.Dir(file))
	f.top, t.given["ROOT_DIR"] = f, f.dir
	for _, t.goal = range goals {
		t.run(f, t.goal, t.given)
	}
	return t.err()
}

func (t *taskRunner) parse(file, text, dir string) *taskfile {
	f, document := &taskfile{file: file, dir: dir}, yaml.Node{}
	// Task would run nothing of a file that does not parse.
	if t.spend(len(text)) && yaml.Unmarshal([]byte(text), &document) == nil && len(document.Content) > 0 {
		f.root = document.Content[0]
	}
	return f
}

func (t *taskRunner) run(f *taskfile, name string, given map[string]string) {
	if !t.enter() {
		return
	}
	defer t.leave()
	if name, fromTop := strings.CutPrefix(name, ":"); fromTop {
		t.run(f.top, name, given)
		return
	}
	vars := maps.Clone(given)
	vars["TASKFILE_DIR"], vars["TASK"] = path.Dir(f.file), name
	t.setAll(f, member(f.root, "vars"), vars, given)
	task := findTask(f.root, name)
	if task == nil {
		t.runIncluded(f, name, vars)
		return
	}
	// Whether a task with a status check would run depends on what the check finds.
	if member(task, "status") != nil && name != t.goal {
		return
	}
	t.setAll(f, member(task, "vars"), vars, nil)
	step, env := Step{File: f.file, Goal: t.goal, Dir: place.Join(f.dir, t.render(text(member(task, "dir")), vars))}, map[string]string{}
	for _, settings := range [...]*yaml.Node{member(f.root, "env"), member(task, "env")} {
		for key, value := range members(settings) {
			env[key] = t.value(f, value, vars)
			step.Env = append(step.Env, key+"="+env[key])
		}
	}
	maps.Copy(env, vars)
	for _, need := range items(member(task, "deps")) {
		t.call(f, need, cmp.Or(text(need), text(member(need, "task"))), env)
	}
	for _, command := range slices.Concat(items(task), items(member(task, "cmds")), items(member(task, "cmd"))) {
		command = cmp.Or(member(command, "defer"), command)
		if called := text(member(command, "task")); called != "" {
			t.call(f, command, called, env)
		} else if step.Code = t.render(cmp.Or(text(command), text(member(command, "cmd"))), env); step.Code != "" && t.err() == nil {
			step.MayFail = text(cmp.Or(member(command, "ignore_error"), member(task, "ignore_error"))) == "true"
			t.Run(step)
		}
	}
}

func (t *taskRunner) call(f *taskfile, call *yaml.Node, name string, vars map[string]string) {
	given := maps.Clone(t.given)
	for key, value := range members(member(call, "vars")) {
		given[key] = t.value(f, value, vars)
	}
	t.run(f, t.render(name, vars), given)
}

func (t *taskRunner) runIncluded(f *taskfile, name string, vars map[string]string) {
	namespace, name, _ := strings.Cut(name, ":")
	include := member(member(f.root, "includes"), namespace)
	if include == nil {
		return
	}
	source := place.Join(path.Dir(f.file), t.render(cmp.Or(text(include), text(member(include, "taskfile"))), vars))
	file, content := t.first(source, append(taskfileNames(), source)...)
	included := t.parse(file, content, place.Join(f.dir, t.render(text(member(include, "dir")), vars)))
	included.top = f.top
	t.setAll(f, member(include, "vars"), vars, nil)
	t.run(included, cmp.Or(name, "default"), vars)
}

func findTask(root *yaml.Node, name string) *yaml.Node {
	for key, task := range members(member(root, "tasks")) {
		if key == name || slices.ContainsFunc(items(member(task, "aliases")), func(alias *yaml.Node) bool { return alias.Value == name }) {
			return task
		}
	}
	return nil
}

// setAll adds the variables that settings defines, except those in kept.
func (t *taskRunner) setAll(f *taskfile, settings *yaml.Node, vars, kept map[string]string) {
	for name, value := range members(settings) {
		if _, keep := kept[name]; !keep {
			vars[name] = t.value(f, value, vars)
		}
	}
}

func (t *taskRunner) value(f *taskfile, value *yaml.Node, vars map[string]string) string {
	switch code := t.render(text(member(value, "sh")), vars); {
	case t.err() != nil:
	case code != "":
		return strings.TrimRight(t.Run(Step{File: f.file, Goal: t.goal, Dir: f.dir, Code: code, Captured: true}), "\n")
	case value.Kind == yaml.ScalarNode:
		return t.render(value.Value, vars)
	}
	return t.Unknown
}

// render fills in {{.NAME}} and {{.NAME | default "value"}}. Any other action is unknown.
func (t *taskRunner) render(template string, vars map[string]string) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(template, "{{")
		if out.WriteString(before); !t.spend(len(before)) || !found {
			return out.String()
		}
		action, after, _ := strings.Cut(rest, "}}")
		reference, preset, hasPreset := strings.Cut(strings.Trim(action, "- "), "| default ")
		name, isVariable := strings.CutPrefix(strings.TrimSpace(reference), ".")
		value, set := vars[name]
		if !set {
			value, set = t.Getenv(name)
		}
		switch {
		case argv.OneOf("if *|else|else *|end|range *", reference):
			value = " " // every branch counts
		case !isVariable || strings.Contains(name, " "):
			value = t.Unknown
		case !set && hasPreset && strings.HasPrefix(preset, `"`):
			value = strings.Trim(preset, `"`)
		}
		t.spend(len(value))
		out.WriteString(value)
		template = after
	}
}
