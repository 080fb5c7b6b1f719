package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/recipe"
)

func (w *walker) call(call *syntax.CallExpr) status { return w.callWith(call, w.words(call.Args)) }

func (w *walker) callWith(call *syntax.CallExpr, args []string) status {
	if len(args) == 0 {
		for _, assign := range call.Assigns {
			w.assign(assign)
		}
		return undecided
	}
	// Assignments before a command last only for that command.
	env := w.env
	var saved []change
	for _, assign := range call.Assigns {
		saved = append(saved, change{assign.Name.Value, w.vars[assign.Name.Value]})
		w.export(assign.Name.Value, w.text(assign.Value))
	}
	result := w.runInShell(args)
	for _, c := range slices.Backward(saved) {
		w.store(c.name, c.was)
		w.env = env
	}
	return result
}

// runInShell runs a command as a shell looks it up: alias, function, builtin, program.
func (w *walker) runInShell(args []string) status {
	name := args[0]
	if alias := w.scalar(aliasPrefix + name); alias != "" && w.running[aliasPrefix+name] == 0 {
		w.once(aliasPrefix+name, func() { w.runCode(WithArgs(alias, args[1:])) })
		return undecided
	}
	if function := w.visible(funcPrefix + name); function != nil && function.body != nil && w.running[funcPrefix+name] < 2 {
		w.callFunction(function.body, args)
		return undecided
	}
	return w.runBuiltinOrProgram(args)
}

func (w *walker) runBuiltinOrProgram(args []string) status {
	if result, ok := w.builtin(args); ok {
		return result
	}
	w.runArgs(args)
	return undecided
}

// runArgs adds a program, and whatever it would start.
func (w *walker) runArgs(args []string) {
	// Each word may become a path in the folder, and each wrapper in a chain has all the words after it.
	if len(args) == 0 || !w.spend(len(args)*(16+len(w.dir()))) || !w.enter() {
		return
	}
	defer w.leave()
	p := w.emit(args)
	w.asChildOf(p, func() {
		p.Wraps = w.unwrap(p)
		if !p.Wraps {
			w.print(p)
		}
	})
	// A name that cannot be known may be empty, as $SUDO often is.
	if len(args) > 1 && IsUnknown(p.Args[0]) && !strings.HasPrefix(args[1], "-") {
		w.runArgs(args[1:])
	}
	w.removedFile = w.removedFile || argv.OneOf("rm|mv|unlink|rmdir|find|git", p.Name())
	w.ranProgram = w.ranProgram || !p.PrintsKnown && !p.Wraps || isSilent(p.Name())
}

func (w *walker) asChildOf(p *Program, run func()) {
	parent := w.parent
	w.parent = p
	run()
	w.parent = parent
}

// emit adds one program in the current state.
func (w *walker) emit(args []string) *Program {
	p := &Program{
		Args: args, Dir: unmark(w.dir()), Stdin: unmark(w.stdin.text), Shown: w.stdout == nil,
		Parent: w.parent, Remote: w.remote, File: w.file, env: w.env, index: len(w.script.Programs),
		Exit: w.exit(), Optional: w.bearing.optional || w.halt != running, loop: w.loop, background: w.background,
	}
	p.Written = w.written()
	for i, arg := range args {
		if plain := unmark(arg); plain != arg {
			if p.patterns == nil {
				p.Args = slices.Clone(args)
			}
			p.Args[i] = plain
			put(&p.patterns, plain, true)
		}
	}
	if w.redirects != nil {
		p.Redirects, *w.redirects = *w.redirects, nil
	}
	w.script.Programs = append(w.script.Programs, p)
	return p
}

// marked returns some of p's arguments with their wildcards active again.
func (p *Program) marked(args []string) []string {
	if p.patterns == nil {
		return args
	}
	marked := slices.Clone(args)
	for i, arg := range args {
		if p.patterns[arg] {
			marked[i] = mark(arg)
		}
	}
	return marked
}

// unwrap follows p into the programs that it starts, and reports whether
// starting them is all that it does.
func (w *walker) unwrap(p *Program) bool {
	name := p.Name()
	switch name {
	case "find", "gfind", "bfs":
		return w.find(p)
	case "fd", "fdfind":
		return w.fd(p)
	case "xargs", "gxargs":
		return w.xargs(p)
	case "pwsh", "powershell", "pwsh-preview":
		return w.powerShell(p, name)
	case "cmd":
		return w.cmd(p)
	case "parallel":
		return w.parallel(p)
	case "npm", "pnpm", "yarn", "bun", "lerna":
		if w.packageScript(p) {
			return true
		}
	case "make", "gmake", "gnumake", "mingw32-make":
		return w.recipes(p, recipe.Make)
	case "just":
		return w.recipes(p, recipe.Just)
	case "task", "go-task":
		return w.recipes(p, recipe.Task)
	case "mise", "poe", "pdm", "rye", "hatch", "pipenv", "pixi", "cargo":
		if w.recipes(p, recipe.TOML(name)) {
			return true
		}
	case "composer", "composer.phar":
		if w.composerScript(p) {
			return true
		}
	case "turbo":
		return w.monorepoTasks(p)
	case "nx":
		return w.nxTargets(p)
	case "node":
		if len(p.Args) > 2 && p.Args[1] == "--run" {
			return w.runTask(p.Dir, "", p.Args[2], slices.DeleteFunc(slices.Clone(p.Args[3:]), func(arg string) bool { return arg == "--" }))
		}
	case "deno":
		if w.denoTask(p) {
			return true
		}
	case "npm-run-all", "run-s", "run-p":
		return w.packageScripts(p)
	}
	return w.interpreter(p, name) || w.wrapper(p, name) || w.executable(p)
}
