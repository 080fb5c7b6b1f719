package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"intutic-gate/internal/place"
	"intutic-gate/internal/recipe"
)

// recipes follows a task runner into the steps that it would run, and reports whether there are any.
func (w *walker) recipes(p *Program, follow func(recipe.Host, []string) error) bool {
	if w.thrifty() {
		return false
	}
	ran, written := false, false
	err := follow(recipe.Host{
		Dir: p.Dir, Home: w.places().Home, Disk: w.places().Disk, Unknown: w.opaque(), Budget: &w.recipeWork,
		Read: func(file string) (string, bool) {
			content := w.content(file)
			text := w.script.Load(content)
			found := !IsUnknown(text)
			w.ranUnseen = w.ranUnseen || !found && w.places().Disk.Exists(file)
			written = written || found && w.script.storedFile(content) == ""
			return text, found
		},
		Getenv: func(name string) (string, bool) {
			value := w.script.Variable(p, name)
			_, set := p.Getenv(name)
			if name == "PWD" {
				value = p.Dir
			}
			return value, set || place.IsAbs(value)
		},
		Run: func(step recipe.Step) string {
			ran = ran || !step.Captured
			return w.runStep(step, &File{Path: step.File, Task: step.Goal, Written: written})
		},
	}, p.Args[1:])
	// Like any code on disk, a build too large to follow is judged as far as it was.
	if err != nil && written {
		w.tooComplex("%v", err)
	}
	return ran
}

// runStep follows one step in a shell of its own, and returns its output if that is captured.
func (w *walker) runStep(step recipe.Step, file *File) string {
	out := new(output)
	w.newShell(func() {
		if w.file = file; w.thrifty() {
			out.write(w.opaque())
			return
		}
		w.bearing.ignored = w.bearing.ignored || step.MayFail
		if step.Captured {
			w.stdout, w.capturing, w.redirects = out, true, nil
		}
		w.setDir(step.Dir)
		w.setArgs(step.Args)
		for _, entry := range step.Env {
			if name, value, _ := strings.Cut(entry, "="); syntax.ValidName(name) && !w.opts.Hidden(name) && w.spend(len(entry)) {
				w.export(name, value)
			}
		}
		language := languageOf("", "#!"+strings.Join(step.Interpreter, " "))
		if len(step.Interpreter) == 0 || language == Shell {
			w.runScript(file, step.Code)
			return
		}
		p := w.emit(slices.Concat([]string{path.Base(step.Interpreter[len(step.Interpreter)-1])}, step.Args))
		p.Code = &Code{Language: language, Text: step.Code, File: file}
	})
	return unmark(string(out.text))
}
