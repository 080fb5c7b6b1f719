package shell

import (
	"path"
	"strings"

	"intutic-gate/internal/argv"
)

// An interpreter runs code from a flag, a file or its input.
type interpreter struct {
	names    string
	language Language
	flags    string
	// inline is the flag that holds code, and idle the flags under which none runs.
	inline, idle string
}

var interpreters = [...]interpreter{
	{"bash|sh|zsh|dash|ksh|ash|mksh|fish|csh|tcsh", Shell, "-o= -O= --rcfile= --init-file=", "-c", "-n|--version|--help"},
	{"python|python2*|python3*|pypy*|py|ipython", Python, "-c= -m= -W= -X=", "-c", "-V|--version|-h|--help"},
	{
		"node|nodejs|tsx|ts-node|bun|deno|zx", JavaScript,
		"-e|--eval= -p|--print -r|--require= --import= --loader= --env-file= -C|--conditions= -P|--project= --config= --input-type=",
		"-e", "-c|--check|-v|--version|-h|--help|--test",
	},
	{"ruby|jruby", Ruby, "-e= -r= -I= -C= -E= -F= -i=?", "-e", "-c|--version|-h"},
	{"perl", Perl, "-e|-E= -M= -m= -I= -F=? -i=?", "-e", "-c|-v|-V|-h"},
	{"php|php7*|php8*", PHP, "-r= -d= -c= -S= -t=", "-r", "-l|-v|--version|-h|-S|-m|-i"},
	{"lua|lua5*|luajit", Lua, "-e= -l=", "-e", "--version"},
	{"rscript|r", R, "-e= -f|--file=", "-e", "--version|--help"},
	{"osascript", AppleScript, "-e= -l= -s=", "-e", "-h"},
}

func findInterpreter(name string) *interpreter {
	for i := range interpreters {
		if argv.OneOf(interpreters[i].names, name) {
			return &interpreters[i]
		}
	}
	return nil
}

// interpreter finds the code that p would run, and follows it if it is shell.
func (w *walker) interpreter(p *Program, name string) bool {
	in := findInterpreter(name)
	if in == nil {
		return false
	}
	a := in.parse(name, p.Args[1:])
	operands := p.marked(a.Operands)
	switch {
	case a.Has(in.idle):
		return false
	case in.language == Python && a.Has("-m"):
		w.runArgs(append([]string{a.Value("-m")}, operands...))
		return true
	case in.language == Shell && a.Has("-c") && len(operands) > 0:
		w.newShell(func() {
			w.lenient = w.lenient || argv.OneOf("fish|csh|tcsh", name)
			w.takeOptions(a)
			w.setArgs(operands[1:])
			w.inlineShell(p, operands[0])
		})
		return true
	case in.language != Shell && a.Has(in.inline):
		p.Code = &Code{Language: in.language, Text: strings.Join(a.Values(in.inline), "\n"), Args: a.Operands}
		return false
	case in.language == JavaScript && a.Has("-p") && len(operands) > 0:
		p.Code = &Code{Language: in.language, Text: "console.log(" + a.Operands[0] + ")", Args: a.Operands[1:]}
		return false
	case len(operands) > 0 && operands[0] != "-" && (in.language != Shell || !a.Has("-s")):
		script := w.emit(operands)
		w.asChildOf(script, func() {
			if script.Wraps = w.runFile(script, in.language); !script.Wraps {
				w.print(script)
			}
		})
		return true
	}
	return w.codeFromInput(p, in.language, operands)
}

func (in *interpreter) parse(name string, args []string) argv.Args {
	spec := argv.Spec{Flags: in.flags, Style: argv.Ordered}
	if in.language == Python {
		// What follows -c CODE or -m MODULE belongs to that code.
		for i, arg := range args[:max(0, len(args)-1)] {
			if argv.OneOf("-c|-m", arg) && len(spec.Parse(args[:i]).Operands) == 0 {
				a := spec.Parse(args[:i+2])
				a.Operands = args[i+2:]
				return a
			}
		}
	}
	a := spec.Parse(args)
	switch first := a.Operand(0); {
	case in.language == Shell && argv.OneOf("+o|+O", first) && len(a.Operands) > 1:
		return spec.Parse(a.Operands[2:])
	case name == "deno" && first == "eval":
		return spec.Parse(append([]string{"-e"}, spec.Parse(a.Operands[1:]).Operands...))
	case (name == "deno" || name == "bun") && first == "run":
		return spec.Parse(a.Operands[1:])
	}
	return a
}

func (w *walker) codeFromInput(p *Program, language Language, operands []string) bool {
	code := w.stdin.text
	if code == "" {
		return false
	}
	if len(operands) > 0 && operands[0] == "-" {
		operands = operands[1:]
	}
	if language != Shell {
		p.Code = &Code{Language: language, Text: p.Stdin, Args: operands}
		return false
	}
	w.newShell(func() {
		w.stdin = new(input)
		w.setArgs(append([]string{p.Args[0]}, operands...))
		w.inlineShell(p, code)
	})
	return true
}

// setArgs sets $0 and the positional parameters.
func (w *walker) setArgs(args []string) {
	if len(args) == 0 {
		args = []string{"sh"}
	}
	w.set(zeroVar, args[0])
	w.set(argsVar, args[1:]...)
}

// inlineShell follows shell code that p was handed as text.
func (w *walker) inlineShell(p *Program, code string) {
	p.Code, p.Wraps = &Code{Language: Shell, Text: unmark(code)}, true
	file, lenient := w.file, w.lenient
	// An unknown may hold any syntax, so an error beside one proves nothing.
	w.lenient = w.lenient || HasUnknown(code)
	if stored := w.script.storedFile(code); stored != "" {
		w.file = &File{Path: stored}
	}
	w.runCode(w.script.Load(code))
	w.file, w.lenient = file, lenient
}

// executable follows a script that is run by its path.
func (w *walker) executable(p *Program) bool {
	if p.Parent != nil && path.Ext(p.Args[0]) == ".py" {
		return w.runFile(p, Python) // as runners such as uv do
	}
	if language, ok := windowsScript(p.Args[0]); ok {
		return w.runFile(p, language)
	}
	if !strings.Contains(p.Args[0], "/") {
		return false
	}
	const longestFirstLine = 256
	head := w.script.load(w.content(p.Path(p.Args[0])), longestFirstLine)
	return w.runFile(p, languageOf(p.Args[0], head))
}

// languageOf goes by a script's #! line. A shell runs text that has none itself.
func languageOf(name, head string) Language {
	line, _, _ := strings.Cut(head, "\n")
	command, hasShebang := strings.CutPrefix(line, "#!")
	if !hasShebang {
		if IsUnknown(head) && path.Ext(name) != ".sh" || strings.Contains(head, "\x00") {
			return Native
		}
		return Shell
	}
	for word := range strings.FieldsSeq(command) {
		if ProgramName(word) == "pwsh" {
			return PowerShell
		}
		if in := findInterpreter(ProgramName(word)); in != nil {
			return in.language
		}
	}
	return Native
}
