package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/call"
	"intutic-gate/internal/place"
)

// builtin runs the builtins that change the shell's state or run code in it.
func (w *walker) builtin(args []string) (status, bool) {
	name, rest := args[0], args[1:]
	result := undecided
	silent := func() *Program {
		p := w.emit(args)
		p.PrintsKnown = true
		return p
	}
	switch name {
	case "true", ":", "false":
		silent()
		result = statusOf(name != "false")
	case "test", "[":
		silent()
		if name == "[" && len(rest) > 0 {
			rest = rest[:len(rest)-1]
		}
		result = w.testWords(rest)
	case "cd", "chdir", "pushd", "popd":
		silent()
		w.changeDir(name, argv.Spec{Style: argv.Ordered}.Parse(rest).Operands)
	case "exit", "return":
		silent()
		if w.halt = exited; name == "return" {
			w.halt = returned
		}
	case "set":
		if len(rest) == 0 {
			return undecided, false
		}
		silent()
		w.setOptions(rest)
	case "shift", "unset", "alias", "trap", "getopts":
		silent()
		w.changeState(name, rest)
	case "export", "declare", "typeset", "local", "readonly":
		// In quotes or behind another word, the parser takes these for any other command.
		clause := &syntax.DeclClause{Variant: &syntax.Lit{Value: name}}
		for _, word := range rest {
			clause.Args = append(clause.Args, &syntax.Assign{Naked: true, Value: &syntax.Word{Parts: []syntax.WordPart{&syntax.SglQuoted{Value: word}}}})
		}
		w.declare(clause)
	case "read", "mapfile", "readarray":
		silent()
		a := argv.Spec{Flags: "-a= -d= -i= -n= -N= -p= -u= -s -O= -C= -c="}.Parse(rest)
		if name == "read" {
			result = w.read(a.Operands, a.Value("-a"))
		} else if len(a.Operands) > 0 && syntax.ValidName(rest[len(rest)-1]) {
			w.set(rest[len(rest)-1], strings.Split(strings.TrimSuffix(w.stdin.text, "\n"), "\n")...)
		}
	case "printf":
		if len(rest) < 3 || rest[0] != "-v" || !syntax.ValidName(rest[1]) {
			return undecided, false
		}
		silent()
		w.set(rest[1], w.printf(rest[2:]))
	case "eval":
		if len(rest) > 0 && rest[0] == "--" {
			rest = rest[1:]
		}
		p := silent()
		w.ranUnseen = w.ranUnseen || slices.ContainsFunc(rest, HasUnknown)
		w.asChildOf(p, func() { w.inlineShell(p, strings.Join(rest, " ")) })
	case "source", ".":
		p := silent()
		w.asChildOf(p, func() { w.source(p, rest) })
	case "command", "builtin", "exec", "noglob", "nocorrect":
		a := argv.Spec{Flags: "-a=", Style: argv.Ordered}.Parse(rest)
		if a.Has("-v|-V") || !w.enter() {
			return undecided, false
		}
		defer w.leave()
		if p := silent(); len(a.Operands) > 0 {
			p.Wraps = true
			w.asChildOf(p, func() { result = w.runBuiltinOrProgram(a.Operands) })
		}
	default:
		return undecided, false
	}
	return result, true
}

func (w *walker) changeState(builtin string, args []string) {
	operands := argv.Spec{Style: argv.Ordered}.Parse(args).Operands
	switch builtin {
	case "shift":
		n, err := strconv.Atoi(strings.Join(operands, ""))
		if err != nil || n < 0 {
			n = 1
		}
		if positional, set := w.lookup(argsVar); set {
			w.set(argsVar, positional[min(n, len(positional)):]...)
		}
	case "unset":
		for _, name := range operands {
			if args[0] == "-f" {
				w.store(funcPrefix+name, nil)
			} else if syntax.ValidName(name) {
				w.set(name)
			}
		}
	case "alias":
		for _, operand := range operands {
			if name, code, ok := strings.Cut(operand, "="); ok {
				w.set(aliasPrefix+name, code)
			}
		}
	case "trap":
		// The handler sees the variables as they are when the shell ends.
		if len(operands) > 1 && operands[0] != "-" {
			*w.traps = append(*w.traps, operands[0])
		}
	case "getopts":
		if len(operands) > 1 && syntax.ValidName(operands[1]) {
			w.getopts(operands[1])
		}
	}
}

// getopts gives name each option letter that the script was given.
func (w *walker) getopts(name string) {
	letters := [][]string{{""}}
	for _, arg := range w.positional() {
		if HasUnknown(arg) {
			letters = append(letters, []string{w.opaque()})
		} else if strings.HasPrefix(arg, "-") {
			for _, letter := range arg[1:] {
				letters = append(letters, []string{string(letter)})
			}
		}
	}
	w.store(name, &variable{choices: letters, shell: w.shell})
	w.set("OPTARG", w.opaque())
}

func (w *walker) setOptions(args []string) {
	for i, arg := range args {
		isOption := strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "+")
		named := i > 0 && strings.HasSuffix(args[i-1], "o")
		switch {
		case arg == "--":
			w.set(argsVar, args[i+1:]...)
			return
		case !isOption && !named:
			w.set(argsVar, args[i:]...)
			return
		}
		on := strings.TrimPrefix(arg[:min(1, len(arg))], "+")
		if arg == "errexit" || isOption && strings.Contains(arg, "e") {
			w.set(errexitVar, on)
		}
		if arg == "pipefail" && named {
			w.set(pipefailVar, strings.TrimPrefix(args[i-1][:1], "+"))
		}
		if arg == "nounset" || isOption && strings.Contains(arg, "u") {
			w.set(nounsetVar, on)
		}
	}
}

func (w *walker) changeDir(builtin string, operands []string) {
	from, to := w.dir(), w.value("HOME")
	stack, _ := w.lookup(dirStackVar)
	switch {
	case builtin == "popd" && len(stack) == 0, builtin == "pushd" && len(operands) == 0:
		return
	case builtin == "popd":
		to = stack[len(stack)-1]
		w.set(dirStackVar, stack[:len(stack)-1]...)
	case len(operands) > 0 && operands[0] == "-":
		to = w.value("OLDPWD")
	case len(operands) > 0:
		to = operands[0]
	}
	if builtin == "pushd" && w.spend(16*len(stack)) {
		w.set(dirStackVar, append(slices.Clip(stack), from)...)
	}
	w.set("OLDPWD", from)
	if to = place.Join(from, to); len(to) > call.MaxDir {
		w.tooComplex("it enters a folder whose path is over %d bytes", call.MaxDir)
	}
	if !w.spend(len(to)) {
		return
	}
	if w.missesSilently(from, to) {
		w.store(dirVar, &variable{choices: [][]string{{to}, {from}}, exported: true, shell: w.shell})
		return
	}
	w.setDir(to)
}

// missesSilently reports whether a cd is seen to fail with nothing to stop the
// line, which then goes on in the folder it meant to leave.
func (w *walker) missesSilently(from, to string) bool {
	disk := w.places().Disk
	return !w.guarded && !w.ranProgram && !w.capturing && w.scalar(errexitVar) == "" &&
		!HasUnknown(to) && !w.temporaries[to] && !disk.Exists(to) && disk.Exists(from)
}
