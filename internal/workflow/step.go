package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/call"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/place"
	"intutic-gate/internal/shell"
)

// A Step is what a strict rule enforces of one step of a plan.
type Step struct {
	Tools []string
	// Commands are command lines, in which * stands for any text.
	Commands []string
	Paths    []string
	Actions  effects.Actions
}

// ReadStep reads a step's JSON. Its command or path may also stand among the tool's own arguments.
func ReadStep(text jsontext.Value) (Step, error) {
	object, _ := call.ParseLenient(text)
	if !object.IsObject() {
		return Step{}, errors.New(`it must be an object, such as {"tool": "Bash", "command": "npm test"}`)
	}
	var problem error
	var arguments *call.Value
	read := func(keys ...string) (texts []string) {
		for _, key := range keys {
			value := cmp.Or(object.Get(key), arguments.Get(key))
			items := []*call.Value{value}
			if value.IsArray() {
				items = slices.Collect(value.Items())
			}
			for _, item := range items {
				if text := strings.TrimSpace(item.Text()); text != "" {
					texts = append(texts, text)
				} else if item != nil && string(item.AppendJSON(nil)) != "null" {
					problem = fmt.Errorf("%s must be text, or a list of it", key)
				}
			}
		}
		return texts
	}
	step := Step{Tools: read("tool")}
	if len(step.Tools) == 0 {
		step.Tools = read("toolName", "tools")
	}
	for _, name := range read("actions") {
		action, known := effects.ParseAction(name)
		if step.Actions |= action; !known {
			problem = fmt.Errorf("%.60q is not an action; use one of %s", name, strings.Join(effects.ActionNames(), ", "))
		}
	}
	arguments = object.Get("input", "toolInput", "tool_input", "args", "arguments")
	step.Commands, step.Paths = read("command", "commands"), read("paths", "path", "file_path")
	for _, glob := range step.Paths {
		if !doublestar.ValidatePattern(glob) {
			problem = fmt.Errorf("the path %.60q is not a valid glob; close its brackets", glob)
		}
	}
	return step, problem
}

// Check reports a command of the step that no call could match.
func (step Step) Check() error {
	for _, line := range step.Commands {
		if _, err := examplesIn(line, "/"); err != nil {
			return fmt.Errorf("the command %.60q is not valid shell (%w); * stands for what is not known yet", line, err)
		}
	}
	return nil
}

// examplesIn returns the words of each program in a step's command line. It reads no script.
func examplesIn(line, home string) ([][]string, error) {
	script := shell.New(shell.Options{Places: &place.Map{Home: home}, Getenv: func(string) string { return "" }, Hidden: func(string) bool { return false }})
	err := script.AddLine(line, home)
	var examples [][]string
	for _, p := range script.Programs {
		if len(p.Args) > 0 {
			examples = append(examples, shownWords(script, p))
		}
	}
	return examples, err
}

func shownWords(script *shell.Script, p *shell.Program) []string {
	words := make([]string, len(p.Args))
	for i, word := range p.Args {
		words[i] = script.Show(word)
	}
	words[0] = strings.TrimPrefix(words[0], "./")
	return words
}

// spells reports whether an example has these words. A last * admits any further ones.
func spells(example, words []string) bool {
	if last := len(example) - 1; last > 0 && example[last] == "*" {
		example, words = example[:last], words[:min(len(words), last)]
	}
	return slices.EqualFunc(example, words, argv.Wildcard)
}

// isFor reports whether the step is one for this call's tool. A step that names
// none is for the shell if it has commands, and for the file tools if it has paths.
func (step Step) isFor(s *Subject) bool {
	if len(step.Tools) > 0 {
		return step.namesAny(s.Call.Names()...)
	}
	if isMCP(s.Call) {
		return false
	}
	if len(s.Analysis.Runs) > 0 {
		return len(step.Commands) > 0 || step.Actions != 0
	}
	return len(step.Paths) > 0 && slices.ContainsFunc(s.Analysis.Effects, func(e effects.Effect) bool { return e.Kind != effects.Show })
}

func (step Step) namesAny(names ...string) bool {
	return slices.ContainsFunc(step.Tools, func(tool string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(tool, name) })
	})
}
