package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (w *walker) condition(stmts []*syntax.Stmt) status {
	guarded, outer := w.guarded, w.bearing
	w.guarded, w.bearing.last, w.bearing.tested = true, false, true
	result := w.list(stmts)
	w.guarded, w.bearing = guarded, outer
	return result
}

func (w *walker) ifClause(clause *syntax.IfClause) {
	var outcomes []outcome
	exhaustive := false
	for ; clause != nil && !exhaustive; clause = clause.Else {
		result := w.condition(clause.Cond)
		prunes := w.prunes() || w.sawFile
		if result == failure && prunes {
			continue
		}
		outcomes = append(outcomes, w.try(func() { w.list(clause.Then) }))
		exhaustive = len(clause.Cond) == 0 || result == success && prunes
	}
	w.mergeBranches(outcomes, exhaustive)
}

func (w *walker) mergeBranches(outcomes []outcome, exhaustive bool) {
	if !exhaustive {
		outcomes = append(outcomes, outcome{halt: w.halt})
	}
	w.merge(outcomes...)
}

func (w *walker) caseClause(clause *syntax.CaseClause) {
	subject := w.text(clause.Word)
	var outcomes []outcome
	exhaustive, fallsThrough := false, false
	for _, item := range clause.Items {
		result := failure
		for _, pattern := range item.Patterns {
			if matched := w.matches(subject, pattern); matched != failure && result != success {
				result = matched
			}
		}
		if result == failure && w.prunes() && !fallsThrough {
			continue
		}
		outcomes = append(outcomes, w.try(func() { w.list(item.Stmts) }))
		fallsThrough = item.Op != syntax.Break
		exhaustive = exhaustive || result == success
		if exhaustive && w.prunes() && !fallsThrough {
			break
		}
	}
	w.mergeBranches(outcomes, exhaustive)
}

func (w *walker) forClause(clause *syntax.ForClause) {
	loop, ok := clause.Loop.(*syntax.WordIter)
	if !ok || loop.Name == nil {
		defer w.repeating()()
		w.nested(clause.Loop)
		w.list(clause.Do)
		return
	}
	items := w.positional()
	if loop.InPos.IsValid() || len(loop.Items) > 0 {
		items = w.words(loop.Items)
	}
	isWord := func(item string) bool { return strings.Trim(item, "0123456789") != "" }
	switch {
	case len(items) == 0 && !w.prunes():
		items = []string{w.opaque()}
	case len(items) > 2 && !slices.ContainsFunc(items, isWord):
		// One more number would show nothing new, and nested counting loops multiply.
		items = []string{items[0], items[len(items)-1]}
	}
	if slices.ContainsFunc(items, func(item string) bool { return HasUnknown(item) || unmark(item) != item }) {
		defer w.repeating()()
	}
	for _, item := range items {
		w.set(loop.Name.Value, w.nonEmpty(item))
		if w.list(clause.Do); w.stopped() || w.thrifty() {
			break
		}
	}
}

// repeating marks the programs that follow as one loop's, until done is called.
func (w *walker) repeating() (done func()) {
	outer := w.loop
	w.loop = cmp.Or(outer, len(w.script.Programs)+1)
	return func() { w.loop = outer }
}

// whileClause repeats a loop only while it is using up known input, as in
// "while read" and the loop over a script's options.
func (w *walker) whileClause(clause *syntax.WhileClause) {
	defer w.repeating()()
	left := func() int { return len(w.stdin.text) + len(w.positional()) }
	for first := true; ; first = false {
		before := left()
		result := w.condition(clause.Cond)
		if clause.Until {
			result = result.negated()
		}
		switch {
		case result == failure && (w.prunes() || !first):
			return
		case result != success:
			w.merge(w.try(func() { w.list(clause.Do) }), outcome{halt: w.halt})
			return
		}
		if w.list(clause.Do); left() >= before || w.stopped() || w.thrifty() {
			return
		}
	}
}

// nonEmpty returns an item of a list, which is never empty even if the list may be.
func (w *walker) nonEmpty(item string) string {
	if !IsUnknown(item) || w.script.Emptied(item) != "" {
		return item
	}
	return w.intern(Unknown{Label: w.script.Show(item), Of: item, NonEmpty: true})
}

func (w *walker) defineFunction(decl *syntax.FuncDecl) {
	if decl.Name == nil {
		// zsh runs a function with no name at once.
		w.stmt(decl.Body)
		return
	}
	w.store(funcPrefix+decl.Name.Value, &variable{body: decl.Body, exported: true, shell: w.shell})
}

func (w *walker) callFunction(body *syntax.Stmt, args []string) {
	key := funcPrefix + args[0]
	if w.running[key] > 0 && w.background {
		w.emit(args).ForkBomb = true
		return
	}
	w.once(key, func() {
		outer := w.locals
		locals := []change{{argsVar, w.vars[argsVar]}}
		w.locals = &locals
		w.set(argsVar, args[1:]...)
		w.stmt(body)
		for _, local := range slices.Backward(locals) {
			w.store(local.name, local.was)
		}
		w.locals = outer
	})
	w.endOfBody()
}

// endOfBody ends a function or a sourced file.
func (w *walker) endOfBody() {
	if w.halt == returned {
		w.halt = running
	}
}

// once runs a function or script, following it into itself one level only.
func (w *walker) once(key string, run func()) {
	if w.running[key] > 1 || w.seen[key] > 0 && w.thrifty() {
		return
	}
	put(&w.seen, key, 1)
	put(&w.running, key, w.running[key]+1)
	run()
	w.running[key]--
}
