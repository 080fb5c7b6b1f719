package shell

import (
	"cmp"
	"slices"
	"strings"

	"intutic-gate/internal/argv"
)

func (w *walker) xargs(p *Program) bool {
	a := argv.Spec{Style: argv.Ordered | argv.Abbreviated, Flags: "-I|-J= -i|--replace=? -n|--max-args= -L|--max-lines= -P|--max-procs= " +
		"-d|--delimiter= -a|--arg-file= -s|--max-chars= -E= -R= -S= -0|--null"}.Parse(p.Args[1:])
	command := p.marked(a.Operands)
	if len(command) == 0 {
		command = []string{"echo"}
	}
	placeholder := a.Value("-I")
	if a.Has("-i") {
		placeholder = cmp.Or(a.Value("-i"), "{}")
	}
	text := w.stdin.text
	if a.Has("-a") {
		text = w.content(p.Path(a.Value("-a")))
	}
	items := w.items(text, placeholder != "" || a.Has("-0|-d"))
	switch {
	case placeholder != "":
		w.forEach(command, placeholder, items)
	case a.Value("-n|-L") == "1":
		w.forEach(append(slices.Clip(command), "\x00"), "\x00", items)
	default:
		w.withoutInput(func() { w.runArgs(slices.Concat(command, items)) })
	}
	return true
}

// items splits input into arguments, by lines or by blanks.
func (w *walker) items(text string, byLine bool) []string {
	items := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || !byLine && (r == ' ' || r == '\t') })
	if !w.spend(len(text)+16*len(items)) || len(items) == 0 {
		return []string{w.opaque()}
	}
	for i, item := range items {
		items[i] = w.nonEmpty(strings.Trim(item, `"'`))
	}
	return items
}

// forEach runs a command once for each item, with the item in place of placeholder.
func (w *walker) forEach(command []string, placeholder string, items []string) {
	w.withoutInput(func() {
		for _, item := range items {
			args := make([]string, len(command))
			for i, arg := range command {
				if !w.spend(16 + strings.Count(arg, placeholder)*len(item)) {
					return
				}
				args[i] = strings.ReplaceAll(arg, placeholder, item)
			}
			w.runArgs(args)
		}
	})
}

func (w *walker) withoutInput(run func()) {
	stdin := w.stdin
	w.stdin = new(input)
	run()
	w.stdin = stdin
}

// parallel follows GNU parallel, which hands each job to a shell.
func (w *walker) parallel(p *Program) bool {
	a := argv.Spec{Style: argv.Ordered, Flags: "-j|--jobs|-P= -n|-N|--max-args= -I= -a|--arg-file= --joblog= --timeout= --delay= --halt= --colsep="}.Parse(p.Args[1:])
	if a.Has("--dry-run") {
		return false
	}
	command, items := p.marked(a.Operands), []string(nil)
	if at := slices.Index(command, ":::"); at >= 0 {
		command, items = command[:at], command[at+1:]
	} else {
		items = w.items(w.stdin.text, true)
	}
	line, placeholder := strings.Join(command, " "), cmp.Or(a.Value("-I"), "{}")
	if !strings.Contains(line, placeholder) {
		line += " " + placeholder
	}
	w.withoutInput(func() {
		for _, item := range items {
			if len(command) > 0 {
				item = Quote(item)
			}
			if w.spend(strings.Count(line, placeholder) * len(item)) {
				w.newShell(func() { w.runCode(strings.ReplaceAll(line, placeholder, item)) })
			}
		}
	})
	return true
}
