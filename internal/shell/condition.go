package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/place"
)

// testExpr decides a [[ ]] test where its operands are known.
func (w *walker) testExpr(expr syntax.TestExpr) status {
	switch expr := expr.(type) {
	case *syntax.Word:
		return w.testWords([]string{w.text(expr)})
	case *syntax.ParenTest:
		return w.testExpr(expr.X)
	case *syntax.UnaryTest:
		if word, ok := expr.X.(*syntax.Word); ok && expr.Op != syntax.TsNot {
			return w.testWords([]string{expr.Op.String(), w.text(word)})
		}
		return w.testExpr(expr.X).negated()
	case *syntax.BinaryTest:
		return w.binaryTest(expr)
	}
	return undecided
}

func (w *walker) binaryTest(expr *syntax.BinaryTest) status {
	if expr.Op == syntax.AndTest || expr.Op == syntax.OrTest {
		x, y, decisive := w.testExpr(expr.X), w.testExpr(expr.Y), statusOf(expr.Op == syntax.OrTest)
		if x == decisive || y == decisive {
			return decisive
		}
		if x == y {
			return x
		}
		return undecided
	}
	x, xIsWord := expr.X.(*syntax.Word)
	y, yIsWord := expr.Y.(*syntax.Word)
	switch {
	case !xIsWord || !yIsWord:
		w.nested(expr)
		return undecided
	case expr.Op == syntax.TsMatch || expr.Op == syntax.TsMatchShort:
		return w.matches(w.text(x), y)
	case expr.Op == syntax.TsNoMatch:
		return w.matches(w.text(x), y).negated()
	}
	return w.testWords([]string{w.text(x), expr.Op.String(), w.text(y)})
}

// matches decides a case pattern, where it needs no more than *.
func (w *walker) matches(subject string, pattern *syntax.Word) status {
	text := w.text(pattern)
	if pattern.Lit() == "*" {
		return success
	}
	if HasUnknown(subject) || HasUnknown(text) || strings.ContainsAny(text, "?[") {
		return undecided
	}
	return statusOf(argv.Wildcard(text, subject))
}

// testWords decides the arguments of test or [.
func (w *walker) testWords(words []string) status {
	w.noteTested(words)
	negate := len(words) > 1 && words[0] == "!"
	if negate {
		words = words[1:]
	}
	result := undecided
	switch {
	case slices.ContainsFunc(words, HasUnknown):
	case len(words) < 2:
		result = statusOf(len(words) == 1 && words[0] != "")
	case len(words) == 2 && (words[0] == "-n" || words[0] == "-z"):
		result = statusOf(words[1] == "" == (words[0] == "-z"))
	case len(words) == 2 && (words[0] == "-e" || words[0] == "-f") && !w.removedFile && w.remote == nil:
		// This is how a line makes sure not to overwrite a file.
		if info := w.places().Disk.Stat(place.Join(w.dir(), words[1])); words[1] != "" && info != nil && info.Mode().IsRegular() {
			result, w.sawFile = success, true
		}
	case len(words) == 3:
		result = compare(words[0], words[1], words[2])
	}
	if negate {
		return result.negated()
	}
	return result
}

// noteTested takes a variable that the line tests to be one it has made sure of.
func (w *walker) noteTested(words []string) {
	for _, word := range words {
		if IsUnknown(word) {
			for _, unknown := range w.script.Unknowns(word) {
				unknown.NonEmpty = true
			}
		}
	}
}

func compare(left, op, right string) status {
	if op == "=" || op == "==" || op == "!=" {
		return statusOf(left == right == (op != "!="))
	}
	x, xErr := strconv.Atoi(left)
	y, yErr := strconv.Atoi(right)
	operator := slices.Index([]string{"-eq", "-ne", "-lt", "-le", "-gt", "-ge"}, op)
	if xErr != nil || yErr != nil || operator < 0 {
		return undecided
	}
	return statusOf([]bool{x == y, x != y, x < y, x <= y, x > y, x >= y}[operator])
}
