package shell

import (
	"cmp"
	"path"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/call"
	"intutic-gate/internal/place"
)

// composerScript follows Composer into a script of composer.json.
func (w *walker) composerScript(p *Program) bool {
	a := argv.Spec{Flags: "-d|--working-dir= --timeout="}.Parse(p.Args[1:])
	if a.Fits("run|run-script") {
		a = a.After(1)
	}
	if a.Has("-h|--help|-l|--list") || len(a.Operands) == 0 {
		return false
	}
	file, manifest := w.readManifest(path.Join(p.Path(a.Value("-d")), "composer.json"))
	scripts := manifest.Get("scripts")
	var lines []string
	for step := range scripts.Get(a.Operand(0)).Walk() {
		// @NAME is another script, or else one of Composer's own programs.
		line, refers := strings.CutPrefix(step.Text(), "@")
		if name, _, _ := strings.Cut(line, " "); refers && scripts.Get(name) != nil {
			line = "composer run " + line
		}
		if line != "" {
			lines = append(lines, plainText(line))
		}
	}
	return w.runManifestTask(file, a.Operand(0), strings.Join(lines, "\n"), a.After(1).Operands)
}

// denoTask follows "deno task" into deno.json, or else package.json.
func (w *walker) denoTask(p *Program) bool {
	if len(p.Args) < 3 || p.Args[1] != "task" {
		return false
	}
	_, words := leading("-c|--config= --cwd=", p.Args[2:])
	if len(words) == 0 {
		return false
	}
	for dir := range place.Upward(p.Dir) {
		file, manifest := w.readManifest(path.Join(dir, "deno.json"))
		if task := manifest.Get("tasks").Get(words[0]); task != nil {
			return w.runManifestTask(file, words[0], plainText(commandOf(task)), words[1:])
		}
	}
	return w.runTask(p.Dir, "", words[0], words[1:])
}

func commandOf(task *call.Value) string { return cmp.Or(task.Get("command"), task).Text() }

// runManifestTask follows one script of a JSON manifest, and reports whether there is one.
func (w *walker) runManifestTask(file *File, task, code string, args []string) bool {
	if code == "" {
		return false
	}
	w.newShell(func() {
		w.setDir(path.Dir(file.Path))
		w.setArgs(nil)
		w.runScript(&File{Path: file.Path, Task: task, Written: file.Written}, WithArgs(code, args))
	})
	return true
}
