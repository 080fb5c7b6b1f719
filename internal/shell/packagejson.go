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
	if !explicit && task == "pkg" {
		w.setScripts(p.Path(a.Value("--prefix")), args)
		return false
	}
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
	if workspace == "" && (a.Has("-r|--recursive|--workspaces|--ws") || manager == "lerna") {
		workspace = "*"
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

// monorepoTasks follows Turborepo into the scripts of the workspaces.
func (w *walker) monorepoTasks(p *Program) bool {
	a, ran := argv.Spec{Flags: packageManagerFlags + " --concurrency="}.Parse(p.Args[1:]), false
	if a.Has("--dry|--dry-run|--graph|--help|-h") {
		return false
	}
	for _, task := range a.Operands {
		ran = w.runTask(p.Dir, cmp.Or(a.Value("--filter"), "*"), task, nil) || ran
	}
	return ran
}

// setScripts keeps what "npm pkg set scripts.NAME=CODE" writes for the rest of the line.
func (w *walker) setScripts(dir string, args []string) {
	for _, arg := range args {
		key, code, _ := strings.Cut(arg, "=")
		if name, isScript := strings.CutPrefix(key, "scripts"); isScript && args[0] == "set" {
			name, set := strings.Trim(name, `.[]"'`), setTask{path.Join(dir, "package.json"), code}
			others := slices.DeleteFunc(slices.Clone(w.setTasks[name]), func(old setTask) bool { return old.manifest == set.manifest })
			put(&w.setTasks, name, append(others, set))
		}
	}
}

// runTask follows a script with its pre and post scripts, and reports whether there is one.
func (w *walker) runTask(dir, workspace, task string, args []string) (found bool) {
	for _, pkg := range w.packages(dir, workspace) {
		for _, name := range []string{"pre" + task, task, "post" + task} {
			if name == task {
				found = w.runPackageScript(pkg, name, args) || found
			} else {
				w.runPackageScript(pkg, name, nil)
			}
		}
	}
	return found
}

// runPackageScript follows each script of that name that the line has set, since any may be
// this package's, and the one on disk unless that is surely replaced.
func (w *walker) runPackageScript(pkg nodePackage, name string, args []string) (found bool) {
	replaced := false
	for _, set := range w.setTasks[name] {
		found = w.runManifestTask(&File{Path: set.manifest, Written: true}, name, set.code, args) || found
		replaced = replaced || pkg.file != nil && pkg.file.Path == set.manifest
	}
	return !replaced && w.runManifestTask(pkg.file, name, plainText(pkg.manifest.Get("scripts").Get(name).Text()), args) || found
}

// A setTask is a script that the line has put in a package.json.
type setTask struct{ manifest, code string }

type nodePackage struct {
	file     *File
	manifest *call.Value
}

func (w *walker) nearestPackage(dir string) (*File, *call.Value) {
	for dir := range place.Upward(dir) {
		if file, manifest := w.readPackage(dir); file != nil {
			return file, manifest
		}
	}
	return nil, nil
}

// packages returns the package around dir, or else its workspaces that a folder
// or a pattern of names selects. They are looked for in the usual folders.
func (w *walker) packages(dir, workspace string) (selected []nodePackage) {
	file, manifest := w.nearestPackage(dir)
	if workspace == "" || file == nil {
		return []nodePackage{{file, manifest}}
	}
	root := path.Dir(file.Path)
	if file, manifest := w.readPackage(place.Join(root, workspace)); file != nil {
		return []nodePackage{{file, manifest}}
	}
	for _, dir := range w.workspaceFolders(root) {
		file, manifest := w.readPackage(dir)
		if name := manifest.Get("name").Text(); file != nil && (argv.Wildcard(workspace, name) || path.Base(name) == workspace) {
			selected = append(selected, nodePackage{file, manifest})
		}
	}
	return selected
}

// workspaceFolders lists where a monorepo usually keeps its packages.
func (w *walker) workspaceFolders(root string) (dirs []string) {
	for _, parent := range []string{"", "/packages", "/apps", "/libs", "/services"} {
		dirs = append(dirs, w.places().Disk.Glob(root+parent+"/*")...)
	}
	return dirs
}

func (w *walker) readPackage(dir string) (*File, *call.Value) {
	return w.readManifest(path.Join(dir, "package.json"))
}

func (w *walker) readManifest(name string) (*File, *call.Value) {
	file := &File{Path: name}
	text := w.content(file.Path)
	file.Written = w.script.storedFile(text) == ""
	loaded := w.script.Load(text)
	if !strings.Contains(loaded, "{") {
		return nil, nil // most folders have none, and a parser is slow to say so
	}
	manifest, err := call.ParseLenient([]byte(loaded))
	if err != nil {
		return nil, nil // the package manager would run nothing either
	}
	return file, manifest
}
