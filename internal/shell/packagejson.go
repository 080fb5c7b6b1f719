package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/call"
	"intutic-gate/internal/place"
)

const packageManagerFlags = "--prefix|--cwd|-C|--dir= -w|--workspace|--filter|-F|--scope= --loglevel= --registry= --cache= --userconfig="

// packageScript follows npm, pnpm, yarn or bun into the package.json script
// that it would run, or into the installed program of that name.
func (w *walker) packageScript(p *Program) bool {
	manager := p.Name()
	flags := packageManagerFlags
	if manager == "pnpm" {
		flags = strings.Replace(flags, "-w|", "", 1) // pnpm's -w takes no value
	}
	a, words := leading(flags, p.Args[1:])
	workspace := a.Value("--workspace")
	if manager == "yarn" && len(words) > 2 && words[0] == "workspace" {
		workspace, words = words[1], words[2:]
	}
	explicit := len(words) > 0 && argv.OneOf("run|run-script|rum|urn", words[0])
	if explicit {
		a, words = leading(flags, slices.Concat(p.Args[1:len(p.Args)-len(words)], words[1:]))
		workspace = cmp.Or(workspace, a.Value("--workspace"))
	}
	if len(words) == 0 || manager == "lerna" && !explicit {
		return false
	}
	task, args := words[0], words[1:]
	if manager == "npm" {
		// npm keeps the flags before "--" for itself, wherever they stand.
		own := argv.Spec{Flags: flags}.Parse(args)
		a.Flags, args = append(a.Flags, own.Flags...), own.Operands
		workspace = cmp.Or(workspace, own.Value("--workspace"))
	}
	if !explicit {
		task = implicitTask(manager, task, args)
	}
	if task == "" || a.Has("--help|-h") {
		return false
	}
	ran := w.runTask(p.Path(a.Value("--prefix")), workspace, task, p.marked(args))
	if task == "install" {
		w.runTask(p.Path(a.Value("--prefix")), workspace, "prepare", nil)
		return false
	}
	if !ran && manager != "npm" && !strings.ContainsAny(task, "./") {
		w.subshell(func() {
			w.setDir(p.Path(a.Value("--prefix")))
			w.runArgs(p.marked(words))
		})
		return true
	}
	return ran
}

// leading reads the flags before the first operand, and returns the words from it on.
func leading(flags string, words []string) (argv.Args, []string) {
	a := argv.Spec{Flags: flags, Style: argv.Ordered}.Parse(words)
	return a, a.Operands
}

// implicitTask returns the script that a manager runs without "run", or "".
func implicitTask(manager, word string, args []string) string {
	const ownCommands = "add|remove|rm|uninstall|update|up|upgrade|exec|dlx|x|create|init|publish|unpublish|pack|link|unlink|list|ls|" +
		"why|info|view|outdated|audit|config|cache|store|version|npm|workspaces|global|set|prune|import|env|deploy|pm|help|login|logout"
	switch {
	case argv.OneOf("install|i|ci", word):
		if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
			return ""
		}
		return "install"
	case manager == "npm" && argv.OneOf("t|tst", word):
		return "test"
	case manager == "npm" && !argv.OneOf("test|start|stop|restart", word), manager == "bun" && argv.OneOf("test|build", word):
		return ""
	case argv.OneOf(ownCommands, word) && (word != "deploy" || manager == "pnpm"):
		return ""
	}
	return word
}

// packageScripts follows npm-run-all, whose operands are patterns of script names.
func (w *walker) packageScripts(p *Program) bool {
	_, manifest := w.nearestPackage(p.Dir)
	for _, pattern := range (argv.Spec{}).Parse(p.Args[1:]).Operands {
		for script := range manifest.Get("scripts").Items() {
			if argv.Wildcard(pattern, script.Name()) {
				w.runTask(p.Dir, "", script.Name(), nil)
			}
		}
	}
	return true
}

// runTask follows a script with its pre and post scripts, and reports whether there is one.
func (w *walker) runTask(dir, workspace, task string, args []string) bool {
	file, manifest := w.nearestPackage(dir)
	if workspace != "" && file != nil {
		file, manifest = w.workspacePackage(path.Dir(file.Path), workspace)
	}
	scripts := manifest.Get("scripts")
	for _, name := range []string{"pre" + task, task, "post" + task} {
		var own []string
		if name == task {
			own = args
		}
		w.runManifestTask(file, name, plainText(scripts.Get(name).Text()), own)
	}
	return scripts.Get(task) != nil
}

func (w *walker) nearestPackage(dir string) (*File, *call.Value) {
	for dir := range place.Upward(dir) {
		if file, manifest := w.readPackage(dir); file != nil {
			return file, manifest
		}
	}
	return nil, nil
}

// workspacePackage finds a workspace by its folder, or by its name in the usual folders.
func (w *walker) workspacePackage(root, workspace string) (*File, *call.Value) {
	if file, manifest := w.readPackage(place.Join(root, workspace)); file != nil {
		return file, manifest
	}
	var dirs []string
	for _, parent := range []string{"", "/packages", "/apps", "/libs", "/services"} {
		dirs = append(dirs, w.places().Disk.Glob(root+parent+"/*")...)
	}
	for _, dir := range dirs {
		file, manifest := w.readPackage(dir)
		if name := manifest.Get("name").Text(); name == workspace || path.Base(name) == workspace {
			return file, manifest
		}
	}
	return nil, nil
}

func (w *walker) readPackage(dir string) (*File, *call.Value) {
	return w.readManifest(path.Join(dir, "package.json"))
}

func (w *walker) readManifest(name string) (*File, *call.Value) {
	file := &File{Path: name}
	text := w.content(file.Path)
	file.Written = w.script.storedFile(text) == ""
	manifest, err := call.ParseLenient([]byte(w.script.Load(text)))
	if err != nil {
		return nil, nil // the package manager would run nothing either
	}
	return file, manifest
}
