package recipe

import (
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/place"
)

// A tomlRunner keeps its tasks as the entries of a TOML table.
type tomlRunner struct {
	name string
	// verbs are the argument patterns that come before a task's name.
	verbs string
	// tables are where the tasks may be, each as FILE:KEY.KEY.
	tables string
	// listsTasks is set where a task that is a list names others, and holds no commands.
	listsTasks bool
}

var tomlRunners = [...]tomlRunner{
	{name: "mise", verbs: "run|r,tasks run,!install|use|exec|x|ls|list|env|trust|upgrade|doctor|tasks", tables: "mise.toml:tasks .mise.toml:tasks .config/mise.toml:tasks"},
	{name: "poe", verbs: "...", tables: "pyproject.toml:tool.poe.tasks", listsTasks: true},
	{name: "pdm", verbs: "run", tables: "pyproject.toml:tool.pdm.scripts"},
	{name: "rye", verbs: "run", tables: "pyproject.toml:tool.rye.scripts"},
	{name: "hatch", verbs: "run", tables: "hatch.toml:envs.default.scripts pyproject.toml:tool.hatch.envs.default.scripts"},
	{name: "pipenv", verbs: "run", tables: "Pipfile:scripts"},
	{name: "pixi", verbs: "run", tables: "pixi.toml:tasks pyproject.toml:tool.pixi.tasks"},
	{name: "cargo", verbs: "make", tables: "Makefile.toml:tasks"},
}

// The parser's time grows with the square of a table's size.
const maxTOML = 128 << 10

// TOML returns the way to follow the named runner, which is one that keeps its tasks in a TOML file.
func TOML(name string) func(Host, []string) error {
	return func(h Host, args []string) error {
		at := slices.IndexFunc(tomlRunners[:], func(r tomlRunner) bool { return r.name == name })
		a := argv.Spec{Flags: "-C|--cd|--directory= -e|--environment= -p|--project|--profile= -j|--jobs="}.Parse(args)
		if at < 0 || a.Has("-h|--help|--dry-run") || name == "mise" && a.Has("-n") || name == "poe" && a.Has("-d") {
			return nil
		}
		rest, runs := a.MatchAny(tomlRunners[at].verbs)
		if !runs || len(rest.Operands) == 0 {
			return nil
		}
		t := tomlTasks{Host: h, tomlRunner: tomlRunners[at], goal: rest.Operands[0], done: map[string]bool{}}
		if t.find(place.Join(h.Dir, a.Value("-C"))) {
			t.run(t.goal, args[slices.Index(args, t.goal)+1:])
		}
		return h.err()
	}
}

type tomlTasks struct {
	Host
	tomlRunner
	file, root, goal string
	tasks            map[string]any
	done             map[string]bool
}

// find reads the nearest table that has the goal.
func (t *tomlTasks) find(from string) bool {
	for dir := range place.Upward(from) {
		for table := range strings.FieldsSeq(t.tables) {
			name, keys, _ := strings.Cut(table, ":")
			text, found := t.Read(path.Join(dir, name))
			if !found || !strings.Contains(text, t.goal) || len(text) > maxTOML || !t.spend(8*len(text)) {
				continue
			}
			var tasks map[string]any
			if toml.Unmarshal([]byte(text), &tasks) != nil {
				continue // the runner would stop too
			}
			for key := range strings.SplitSeq(keys, ".") {
				tasks, _ = tasks[key].(map[string]any)
			}
			if tasks[t.goal] != nil {
				t.file, t.root, t.tasks = path.Join(dir, name), dir, tasks
				return true
			}
		}
	}
	return false
}

func (t *tomlTasks) run(name string, args []string) {
	if !t.done[name] {
		t.done[name] = true
		_, isList := t.tasks[name].([]any)
		t.follow(t.tasks[name], t.root, isList && t.listsTasks, args)
	}
}

// follow runs a task's definition, or a part of it. Where refers is set, a string may name another task.
func (t *tomlTasks) follow(definition any, dir string, refers bool, args []string) {
	if !t.enter() {
		return
	}
	defer t.leave()
	switch d := definition.(type) {
	case string:
		words := strings.Fields(d)
		if len(words) > 0 && (refers || t.name == "hatch" && !t.done[words[0]]) && t.tasks[words[0]] != nil {
			t.run(words[0], words[1:])
		} else if t.spend(len(d)) {
			t.Run(Step{File: t.file, Goal: t.goal, Dir: dir, Code: strings.TrimSpace(d) + quoted(args)})
		}
	case []any:
		for _, item := range d {
			t.follow(item, dir, refers, args)
		}
	case map[string]any:
		for _, key := range [...]string{"depends", "depends-on", "deps", "dependencies", "sequence", "composite", "chain", "ref", "task", "depends_post"} {
			t.follow(d[key], dir, true, nil)
		}
		for _, key := range [...]string{"dir", "cwd", "working_dir"} {
			if own, ok := d[key].(string); ok {
				dir = place.Join(t.root, strings.ReplaceAll(own, "{{config_root}}", t.root))
			}
		}
		if command, ok := d["command"].(string); ok {
			t.follow(command, dir, false, append(stringsOf(d["args"]), args...))
		}
		if words := stringsOf(d["cmd"]); len(words) > 0 {
			t.follow(quoted(words), dir, false, args)
		} else {
			t.follow(d["cmd"], dir, false, args)
		}
		t.follow(d["run"], dir, false, args)
		t.follow(d["shell"], dir, false, nil)
		if t.name == "cargo" { // poe's script is a Python function
			t.follow(d["script"], dir, false, nil)
		}
	}
}

func stringsOf(list any) (words []string) {
	items, _ := list.([]any)
	for _, item := range items {
		if word, ok := item.(string); ok {
			words = append(words, word)
		}
	}
	return words
}

// quoted returns each word after a blank, as a shell would read it.
func quoted(words []string) string {
	var line strings.Builder
	for _, word := range words {
		line.WriteString(" " + quote(word))
	}
	return line.String()
}
