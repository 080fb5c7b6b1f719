package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

func (w *walker) positional() []string {
	args, _ := w.lookup(argsVar)
	return args
}

// value returns a variable's value as one piece of text.
func (w *walker) value(name string) string {
	if elements := w.elements(name); len(elements) > 0 {
		return elements[0]
	}
	return ""
}

// elements returns a parameter's value as a list, which is empty if it is unset.
func (w *walker) elements(name string) []string {
	args, hasArgs := w.lookup(argsVar)
	position, err := strconv.Atoi(name)
	switch {
	case name == "0" || name == "BASH_SOURCE":
		name = zeroVar
	case name == "@" || name == "*":
		if hasArgs {
			return args
		}
	case name == "#" && hasArgs:
		return []string{strconv.Itoa(len(args))}
	case err == nil && hasArgs:
		return args[min(position-1, len(args)):min(position, len(args))]
	}
	if value, set := w.lookup(name); set {
		return value
	}
	if !syntax.ValidName(name) {
		return []string{w.intern(Unknown{Label: "$" + strings.TrimSpace(name), NonEmpty: err != nil})}
	}
	return []string{w.inherited(name)}
}

func (w *walker) parameter(list *fieldList, exp *syntax.ParamExp, q quoting) {
	if exp.Param == nil || exp.Names != 0 || exp.Flags != nil || len(exp.Modifiers) > 0 {
		w.nested(exp)
		list.add(w.opaque())
		return
	}
	name := exp.Param.Value
	if target := w.value(name); exp.Excl && exp.Index == nil && syntax.ValidName(target) {
		name = target
	} else if exp.Excl {
		list.add(w.opaque())
		return
	}
	values, spread := w.subscript(name, exp.Index)
	if exp.Exp != nil && exp.Exp.Op >= syntax.AlternateUnset && exp.Exp.Op <= syntax.AssignUnsetOrNull {
		var done bool
		if values, done = w.alternative(list, name, values, exp.Exp, q); done {
			return
		}
	} else {
		values = w.transform(name, values, spread, exp)
	}
	if !spread || q == unsplit || q == hereDocument || q == doubleQuoted && (name == "*" || indexText(exp.Index) == "*") {
		values = []string{strings.Join(values, " ")}
	}
	for i, value := range values {
		if i > 0 {
			list.end()
		}
		w.addValue(list, value, q)
	}
}

func indexText(index syntax.ArithmExpr) string {
	if word, ok := index.(*syntax.Word); ok {
		return word.Lit()
	}
	return ""
}

// subscript selects from a parameter. spread is set when it selects the whole list.
func (w *walker) subscript(name string, index syntax.ArithmExpr) (values []string, spread bool) {
	values = w.elements(name)
	key := indexText(index)
	if name == "@" || name == "*" || key == "@" || key == "*" {
		return values, true
	}
	position, known := 0, true
	if index != nil {
		position, known = w.number(index)
	}
	switch {
	case len(values) == 0:
		return nil, false
	case !known:
		position = w.choose(len(values))
	case position < 0:
		position += len(values)
	}
	if position < 0 || position >= len(values) {
		if IsUnknown(values[0]) {
			return values[:1], false
		}
		return nil, false
	}
	return values[position : position+1], false
}

func (w *walker) number(expr syntax.ArithmExpr) (int, bool) {
	sign := 1
	if unary, ok := expr.(*syntax.UnaryArithm); ok && unary.Op == syntax.Minus {
		sign, expr = -1, unary.X
	}
	word, ok := expr.(*syntax.Word)
	if !ok {
		w.nested(expr)
		return 0, false
	}
	text := w.text(word)
	if syntax.ValidName(text) {
		text = w.value(text)
	}
	n, err := strconv.Atoi(text)
	return sign * n, err == nil
}

// alternative handles ${x:-y} and its kin. done is set if it has added the word instead.
func (w *walker) alternative(list *fieldList, name string, values []string, exp *syntax.Expansion, q quoting) (result []string, done bool) {
	text := strings.Join(values, " ")
	absent := len(values) == 0 || text == "" && strings.HasPrefix(exp.Op.String(), ":")
	kind := strings.TrimPrefix(exp.Op.String(), ":")
	if text != "" && w.script.Emptied(text) == "" {
		// An unknown value is tried both as set and as unset.
		values, absent = []string{w.nonEmpty(text)}, kind != "?" && w.choose(2) == 0
	}
	if !absent && exp.Word != nil && kind != "+" {
		w.nested(exp.Word)
	}
	switch {
	case kind == "?" || kind == "=":
		if absent && kind == "=" {
			values = []string{w.text(exp.Word)}
		} else if absent {
			values = []string{w.opaque()}
		}
		if syntax.ValidName(name) && len(values) == 1 {
			w.set(name, values[0])
		}
	case absent == (kind == "+"):
		if absent {
			values = nil
		}
	default:
		list.open = list.open || q != unquoted
		if exp.Word != nil {
			w.parts(list, exp.Word.Parts, q)
		}
		return nil, true
	}
	return values, false
}

// transform applies an operator that computes new text from a value.
func (w *walker) transform(name string, values []string, spread bool, exp *syntax.ParamExp) []string {
	switch {
	case exp.Length && slices.ContainsFunc(values, HasUnknown):
		return []string{w.opaque()}
	case exp.Length && spread:
		return []string{strconv.Itoa(len(values))}
	case exp.Slice != nil:
		return w.slice(name, values, spread, exp.Slice)
	case !exp.Length && exp.Repl == nil && exp.Exp == nil:
		return values
	}
	op := &syntax.ParamExp{Param: &syntax.Lit{Value: "v"}, Length: exp.Length}
	operands := ""
	operand := func(word *syntax.Word) *syntax.Word {
		text := w.text(word)
		operands += text
		return &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: text}}}
	}
	if exp.Repl != nil {
		op.Repl = &syntax.Replace{All: exp.Repl.All, Orig: operand(exp.Repl.Orig), With: operand(exp.Repl.With)}
	} else if exp.Exp != nil {
		op.Exp = &syntax.Expansion{Op: exp.Exp.Op, Word: operand(exp.Exp.Word)}
	}
	results := make([]string, len(values))
	for i, value := range values {
		results[i] = w.applyOperator(name, value, op, operands)
	}
	return results
}

func (w *walker) applyOperator(name, value string, op *syntax.ParamExp, operands string) string {
	const mostWork = 1 << 20 // matching and replacing cost up to the product of the lengths
	work := (len(value) + 1) * (len(operands) + 1)
	if operands == "/" && op.Exp != nil && IsUnknown(value) {
		return value // ${dir%/} is the same folder
	}
	if !HasUnknown(value) && !HasUnknown(operands) && work < mostWork && w.spend(work) {
		result, err := expand.Literal(&expand.Config{Env: expand.ListEnviron("v=" + value)}, &syntax.Word{Parts: []syntax.WordPart{op}})
		if err == nil {
			return plainText(result)
		}
	}
	return w.intern(Unknown{Label: "${" + name + "…}", Of: value, NonEmpty: w.script.Emptied(value) != ""})
}

func (w *walker) slice(name string, values []string, spread bool, slice *syntax.Slice) []string {
	if name == "@" || name == "*" {
		values = append([]string{w.value("0")}, values...)
	}
	if !spread {
		if values = strings.Split(strings.Join(values, ""), ""); slices.ContainsFunc(values, HasUnknown) {
			return []string{w.opaque()}
		}
	}
	from, to, known := 0, len(values), w.spend(16*len(values))
	if slice.Offset != nil {
		if from, known = w.number(slice.Offset); from < 0 {
			from += len(values)
		}
		from = min(max(from, 0), len(values))
	}
	if slice.Length != nil {
		length, lengthKnown := w.number(slice.Length)
		if known, to = known && lengthKnown, from+min(length, len(values)); length < 0 {
			to = len(values) + length
		}
	}
	values = values[from:min(max(to, from), len(values))]
	switch {
	case !known:
		return []string{w.opaque()}
	case !spread:
		return []string{strings.Join(values, "")}
	}
	return values
}
