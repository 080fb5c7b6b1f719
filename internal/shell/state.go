package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"intutic-gate/internal/place"
)

// The shell's own state lives among the variables, under names that no variable
// can have, so that one mechanism undoes and merges all of it.
const (
	dirVar      = " dir"
	dirStackVar = " dirs"
	argsVar     = " args"
	zeroVar     = " zero"
	errexitVar  = " errexit"
	nounsetVar  = " nounset"
	pipefailVar = " pipefail"
	funcPrefix  = " func "
	aliasPrefix = " alias "
)

// maxChoices bounds the values that one variable may have after branches.
const maxChoices = 12

// A variable is never changed once stored.
type variable struct {
	// choices holds each value it may have. A value is a list: a scalar has one
	// element, and an unset variable none.
	choices  [][]string
	body     *syntax.Stmt // for a function
	exported bool
	shell    int
}

type change struct {
	name string
	was  *variable
}

func (w *walker) store(name string, v *variable) {
	w.trail = append(w.trail, change{name, w.vars[name]})
	w.vars[name] = v
}

func (w *walker) set(name string, value ...string) {
	old := w.visible(name)
	v := &variable{choices: [][]string{value}, shell: w.shell, exported: name[0] == ' ' || old != nil && old.exported}
	w.store(name, v)
	if v.exported && name[0] != ' ' {
		w.env = w.env.with(name, unmark(strings.Join(value, " ")))
	}
}

func (w *walker) export(name, value string) {
	w.store(name, &variable{exported: true, shell: w.shell})
	w.set(name, value)
}

func (w *walker) visible(name string) *variable {
	v := w.vars[name]
	if v == nil || v.shell < w.floor || v.shell != w.shell && !v.exported {
		return nil
	}
	return v
}

// lookup returns a variable's value in this round, and whether the line set it.
func (w *walker) lookup(name string) ([]string, bool) {
	v := w.visible(name)
	if v == nil || len(v.choices) == 0 {
		return nil, false
	}
	return v.choices[w.choose(len(v.choices))], true
}

func (w *walker) scalar(name string) string {
	if value, _ := w.lookup(name); len(value) > 0 {
		return value[0]
	}
	return ""
}

func (w *walker) dir() string { return w.scalar(dirVar) }

func (w *walker) setDir(dir string) { w.set(dirVar, dir) }

func (w *walker) places() *place.Map {
	if w.remote != nil {
		return w.remote.Places
	}
	return w.opts.Places
}

// inherited returns what stands for a variable that the line did not set. Of
// the real environment only paths are used, so no secret enters the analysis.
func (w *walker) inherited(name string) string {
	home := w.places().Home
	switch name {
	case "HOME":
		return home
	case "PWD":
		return w.dir()
	case "USER", "LOGNAME":
		return path.Base(home)
	case "RANDOM", "SRANDOM", "BASHPID", "PPID", "UID", "EUID", "LINENO", "SECONDS", "HOSTNAME", "OSTYPE":
		return w.intern(Unknown{Label: "$" + name, NonEmpty: true})
	}
	if w.remote == nil && !w.opts.Hidden(name) {
		if value := w.opts.Getenv(name); place.IsAbs(value) {
			return plainText(value)
		}
	}
	switch name {
	case "TMPDIR", "TMP", "TEMP", "RUNNER_TEMP":
		return "/tmp"
	case "XDG_CACHE_HOME":
		return home + "/.cache"
	}
	return w.intern(Unknown{Label: "$" + name, Variable: name, NonEmpty: w.scalar(nounsetVar) != ""})
}

// An outcome is what one way through a branch leaves behind.
type outcome struct {
	vars   map[string]*variable
	halt   halt
	output string
}

// A checkpoint is a state that the walker can go back to.
type checkpoint struct {
	trail, output int
	halt          halt
}

func (w *walker) checkpoint() checkpoint {
	c := checkpoint{trail: len(w.trail), halt: w.halt}
	if w.stdout != nil {
		c.output = len(w.stdout.text)
	}
	return c
}

func (w *walker) undo(to checkpoint) {
	for _, c := range slices.Backward(w.trail[to.trail:]) {
		w.vars[c.name] = c.was
	}
	w.trail, w.halt = w.trail[:to.trail], to.halt
}

// rewind goes back to a checkpoint, and returns what happened since.
func (w *walker) rewind(to checkpoint) outcome {
	o := outcome{halt: w.halt}
	for _, c := range w.trail[to.trail:] {
		put(&o.vars, c.name, w.vars[c.name])
	}
	if w.capturing {
		o.output = w.stdout.take(to.output)
	}
	w.undo(to)
	return o
}

// try runs one way through a branch, and leaves the state as it was.
func (w *walker) try(run func()) outcome {
	start := w.checkpoint()
	run()
	return w.rewind(start)
}

// merge goes on from all the outcomes at once. One that ends the script counts
// only if all do.
func (w *walker) merge(outcomes ...outcome) {
	var texts []string
	for _, o := range outcomes {
		if o.output != "" {
			texts = append(texts, o.output)
		}
	}
	if len(texts) > 0 {
		w.stdout.write(texts[w.choose(len(texts))])
	}
	if slices.ContainsFunc(outcomes, func(o outcome) bool { return o.halt == running }) {
		outcomes = slices.DeleteFunc(outcomes, func(o outcome) bool { return o.halt != running })
	}
	w.halt = outcomes[0].halt
	var merged map[string]bool
	for _, o := range outcomes {
		for name := range o.vars {
			if !merged[name] {
				put(&merged, name, true)
				w.mergeVariable(name, outcomes)
			}
		}
	}
}

func (w *walker) mergeVariable(name string, outcomes []outcome) {
	merged := variable{shell: w.shell}
	w.spend(len(outcomes))
	for _, o := range outcomes {
		v, changed := o.vars[name]
		if !changed {
			v = w.visible(name)
		}
		switch {
		case v != nil:
		case name[0] == ' ':
			v = &variable{choices: [][]string{nil}}
		default:
			v = &variable{choices: [][]string{{w.inherited(name)}}}
		}
		merged.exported = merged.exported || v.exported
		if v.body != nil {
			merged.body = v.body
		}
		for _, value := range v.choices {
			known := slices.ContainsFunc(merged.choices, func(other []string) bool { return slices.Equal(value, other) })
			if !known && len(merged.choices) <= maxChoices {
				merged.choices = append(merged.choices, value)
			}
		}
	}
	if len(merged.choices) > maxChoices {
		merged.choices[maxChoices] = []string{w.opaque()}
	}
	w.store(name, &merged)
}

// A choice walks a command once for each value that its variables may have. In
// round n every variable takes its nth value, which keeps together the values
// that one branch set.
type choice struct{ round, rounds int }

// choose returns which of n values this round takes.
func (w *walker) choose(n int) int {
	w.choice.rounds = max(w.choice.rounds, min(n, maxChoices+1))
	return min(w.choice.round, n-1)
}

// everyChoice runs a command in each round that it needs.
func (w *walker) everyChoice(run func() status) status {
	if w.capturing {
		// A substitution has one value in each round of the command around it.
		return run()
	}
	outer, start, stdin := w.choice, w.checkpoint(), *w.stdin
	w.choice = choice{}
	result := run()
	if w.choice.rounds > 1 && !w.thrifty() {
		outcomes := []outcome{w.rewind(start)}
		for w.choice.round++; w.choice.round < w.choice.rounds && w.err == nil; w.choice.round++ {
			*w.stdin = stdin
			if run() != result {
				result = undecided
			}
			outcomes = append(outcomes, w.rewind(start))
		}
		w.merge(outcomes...)
	}
	w.choice = outer
	return result
}

// subshell runs code whose changes to the state end with it.
func (w *walker) subshell(run func()) {
	outer, start := w.frame, w.checkpoint()
	var traps []string
	w.traps, w.locals, w.halt = &traps, nil, running
	counts := w.exit() == ExitCounts
	w.bearing.last, w.bearing.shell = counts, counts
	run()
	for i := 0; i < len(traps); i++ {
		w.halt, w.bearing = running, bearing{}
		w.runCode(traps[i])
	}
	w.undo(start)
	w.frame = outer
}

// newShell is a subshell that sees only exported variables.
func (w *walker) newShell(run func()) {
	w.subshell(func() {
		w.shells++
		w.shell, w.guarded, w.bearing.tested = w.shells, false, false
		w.set(pipefailVar)
		w.set(errexitVar)
		w.set(nounsetVar)
		run()
	})
}
