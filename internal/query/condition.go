package query

import (
	"cmp"
	"strconv"
	"strings"
)

// A truth is what is known of a condition without any row. The order makes
// AND the lesser of two truths, OR the greater, and NOT the negative.
type truth int8

const (
	alwaysFalse truth = iota - 1
	depends
	alwaysTrue
)

func truthOf(b bool) truth {
	if b {
		return alwaysTrue
	}
	return alwaysFalse
}

// evaluateBrackets finds the truth inside every bracket, innermost first, so
// that condition never has to descend.
func (ts tokens) evaluateBrackets() {
	for i := len(ts) - 1; i >= 0; i-- {
		if ts[i].key != "(" {
			continue
		}
		inner := ts.inside(i)
		if inner.at(0).is("SELECT") {
			inner = inner[1:min(len(inner), 3)] // only a lone constant is known
		}
		ts[i].truth = inner.condition()
	}
}

func (ts tokens) condition() truth {
	either, both := alwaysFalse, alwaysTrue
	start, cases := 0, 0
	for i := 0; ; i = ts.after(i) {
		t := ts.at(i)
		switch {
		case t.key == "CASE":
			cases++
		case t.key == "END" && cases > 0:
			cases--
		case i == len(ts) || cases == 0 && t.is("AND", "OR"):
			both = min(both, ts[start:i].term())
			start = i + 1
			if t.key != "AND" {
				either, both = max(either, both), alwaysTrue
			}
		}
		if i == len(ts) {
			return either
		}
	}
}

// term evaluates a condition that has no AND or OR of its own.
func (ts tokens) term() truth {
	nots := ts.skip(0, "NOT")
	if nots%2 == 1 {
		return -ts[nots:].comparison()
	}
	return ts[nots:].comparison()
}

func (ts tokens) comparison() truth {
	first, n := ts.at(0), len(ts)
	switch {
	case first.key == "(" && ts.after(0) == n:
		return first.truth
	case n == 1 && first.is("TRUE", "FALSE"):
		return truthOf(first.key == "TRUE")
	case n == 1 && first.kind == number:
		return truthOf(strings.Trim(first.text, "0.") != "")
	case n == 4 && first.isConstant() && ts[1].is("IS") && ts[2].is("NOT") && ts[3].is("NULL"),
		n == 3 && first.is("NULL", "TRUE") && ts[1].is("IS") && ts[2].key == first.key:
		return alwaysTrue
	case n == 3 && first.isConstant() && ts[2].isConstant():
		return compareConstants(first, ts[1].key, ts[2])
	}
	left, i := ts.name(0)
	if left == "" || first.is("?", "%S") || n > 12 {
		return depends
	}
	if pattern := ts.at(i + 1); n == i+2 && ts[i].is("LIKE", "ILIKE") && pattern.kind == literal && pattern.text != "" && strings.Trim(pattern.text, "%") == "" {
		return alwaysTrue
	}
	if right, end := ts.name(i + 1); end == n && ts.at(i).is("=", ">=", "<=") && strings.EqualFold(left, right) && !isUnknown(left) {
		return alwaysTrue
	}
	return depends
}

func (t token) isConstant() bool {
	return t.kind == number || t.kind == literal && !isUnknown(t.text) || t.is("TRUE", "FALSE")
}

// isUnknown reports whether s holds a rune from U+100000 up: only those start with this byte.
func isUnknown(s string) bool { return strings.IndexByte(s, unknown[0]) >= 0 }

func compareConstants(a token, operator string, b token) truth {
	order := strings.Compare(strings.ToLower(a.text), strings.ToLower(b.text))
	x, errA := strconv.ParseFloat(a.text, 64)
	y, errB := strconv.ParseFloat(b.text, 64)
	if errA == nil && errB == nil {
		order = cmp.Compare(x, y)
	}
	switch operator {
	case "=":
		return truthOf(order == 0)
	case "<>", "!=":
		return truthOf(order != 0)
	case "<":
		return truthOf(order < 0)
	case "<=":
		return truthOf(order <= 0)
	case ">":
		return truthOf(order > 0)
	case ">=":
		return truthOf(order >= 0)
	}
	return depends
}
