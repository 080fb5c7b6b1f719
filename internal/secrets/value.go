package secrets

import "strings"

// A value is what follows a name or a flag.
type value struct {
	start      int
	quote      string // the quote around it, if any
	head       string // its first bytes: judging no more than these keeps redaction linear
	shellWord  bool   // only a blank or a quote ends it
	restOfLine bool   // only a quote or the line's end does
}

func valueAt(text string, i int) value {
	const headLength = 96
	v := value{start: i}
	// The last two are a single quote within single quotes, as a reason shows a command.
	for _, quote := range [...]string{`"`, `'`, `\"`, `'\''`, `'"'"'`} {
		if strings.HasPrefix(text[i:], quote) {
			v.quote, v.start = quote, i+len(quote)
		}
	}
	v.head = text[v.start:v.end(text, min(len(text), v.start+headLength))]
	if v.quote != "" && hasAnyPrefix(v.head, " ", ",", ")") {
		v.head = "" // the quote closes a string, as in grep "token=" file
	}
	return v
}

func (v value) end(text string, limit int) int {
	stops := " \t\"'`,;"
	switch {
	case v.restOfLine:
		stops = "\"'"
	case v.shellWord:
		stops = " \t\"'`"
	}
	for i := v.start; i < limit; i++ {
		switch c := text[i]; {
		case c == '\n' || c == '\r':
			return i
		case v.quote == "":
			if strings.IndexByte(stops, c) >= 0 || strings.HasPrefix(text[i:], `\"`) || c == '&' && startsParameter(text[i+1:]) || !v.restOfLine && endsCommand(text[i:]) {
				return i
			}
		case strings.HasPrefix(text[i:], v.quote):
			return i
		case c == '\\' && v.quote == `"`:
			i++
		}
	}
	return limit
}

// endsCommand reports whether s starts with an operator that a reviewer must still see.
func endsCommand(s string) bool { return hasAnyPrefix(s, "; ", ";\n", "| ", "|| ") }

// startsParameter reports whether what follows an & is a query's next name, or the rest of &&.
func startsParameter(s string) bool {
	n := loadIndex().span(s, 0, urlSafe)
	return strings.HasPrefix(s, "&") || n > 0 && strings.HasPrefix(s[n:], "=")
}

// isProse reports whether the value is a plain word of a sentence that goes on.
func (v value) isProse(text string) bool {
	word := strings.TrimSuffix(v.head, ".")
	for i := range len(word) {
		if !isLower(word[i]) && (i > 0 || !isUpper(word[i])) {
			return false
		}
	}
	rest := strings.TrimPrefix(text[v.start+len(v.head):], ",")
	return v.quote == "" && (word != v.head || len(rest) > 1 && rest[0] == ' ' && (isLetter(rest[1]) || rest[1] == '['))
}

// assignment reads the =, :, := or => after a name that ends at i, and returns where the value starts.
func assignment(text string, i int) (at int, colon, ok bool) {
	if strings.HasPrefix(text[i:], `\"`) {
		i += 2
	} else if hasAnyPrefix(text[i:], `"`, `'`) {
		i++
	}
	sign := skipBlanks(text, i)
	switch rest := text[sign:]; {
	case hasAnyPrefix(rest, "==", "::", "://"):
		return 0, false, false
	case hasAnyPrefix(rest, ":=", "=>"):
		return skipBlanks(text, sign+2), false, true
	case strings.HasPrefix(rest, ":"):
		return skipBlanks(text, sign+1), true, true
	case strings.HasPrefix(rest, "=") && sign > i:
		return skipBlanks(text, sign+1), false, true
	}
	return sign + 1, false, strings.HasPrefix(text[sign:], "=") // in TOKEN= cmd, the value is empty
}

func skipBlanks(text string, i int) int {
	for i < len(text) && (text[i] == ' ' || text[i] == '\t') {
		i++
	}
	return i
}
