package recipe

import (
	"path"
	"slices"
	"strings"

	"intutic-gate/internal/place"
)

// read takes in a justfile's settings, variables and recipes.
func (j *justfile) read(file, text string) {
	if !j.spend(len(text)) || !j.enter() {
		return
	}
	defer j.leave()
	var attributes []string
	for text = strings.Join(lines(text), "\n"); text != ""; {
		var tokens []string
		tokens, text = justTokens(text)
		switch at := slices.Index(tokens, ":="); {
		case len(tokens) < 2:
		case tokens[0] == "[":
			attributes = append(attributes, tokens...)
			continue
		case at > 0:
			j.assign(tokens[0], tokens[at-1], tokens[at+1:])
		case slices.Contains(tokens, ":"):
			r := &justRecipe{attributes: attributes}
			r.body, text = cutBody(text)
			j.addRecipe(r, tokens)
		default:
			j.directive(path.Dir(file), slices.DeleteFunc(tokens, func(token string) bool { return token == "?" }))
		}
		attributes = nil
	}
}

func (j *justfile) assign(keyword, name string, value []string) {
	switch {
	case keyword == "alias":
		j.aliases[name] = strings.Join(value, "")
	case keyword == "set" && name == "working-directory":
		j.workDir = place.Join(path.Dir(j.file), j.evaluate(value, nil))
	case keyword == "set":
		j.settings[name] = slices.Contains(value, "true")
	default:
		j.expressions[name], j.exported[name] = value, keyword == "export"
	}
}

func (j *justfile) directive(dir string, tokens []string) {
	switch {
	case len(tokens) < 2:
	case tokens[0] == "set":
		j.settings[tokens[1]] = true
	case tokens[0] == "mod":
		j.modules[tokens[1]] = j.evaluate(tokens[2:], nil)
	case tokens[0] == "import":
		fallback := j.fallback // an imported recipe is never the default
		j.read(j.first(dir, j.evaluate(tokens[1:], nil)))
		j.fallback = fallback
	}
}

func (j *justfile) addRecipe(r *justRecipe, header []string) {
	forWindows := slices.Contains(r.attributes, "windows") && !slices.Contains(r.attributes, "unix") && !slices.Contains(r.attributes, "linux")
	e := expression{tokens: header}
	e.accept("@")
	name := e.next()
	if forWindows && j.recipes[name] != nil {
		return
	}
	for len(e.tokens) > 0 && !e.accept(":") {
		param := justParam{variadic: e.accept("*") || e.accept("+"), exported: e.accept("$"), name: e.next()}
		if e.accept("=") {
			param.preset = e.skipValue()
		}
		r.params = append(r.params, param)
	}
	if r.needs, j.recipes[name] = e.tokens, r; j.fallback == "" || slices.Contains(r.attributes, "default") {
		j.fallback = name
	}
}

// cutBody takes the indented lines off the start of text, without their indentation.
func cutBody(text string) (body []string, rest string) {
	indent := ""
	for text != "" && strings.IndexByte(" \t\n", text[0]) >= 0 {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		if code := strings.TrimLeft(line, " \t"); code != "" {
			if indent == "" {
				indent = line[:len(line)-len(code)]
			}
			body = append(body, strings.TrimPrefix(line, indent))
		}
	}
	return body, text
}

// justTokens splits one statement off text. Strings and brackets may span lines.
func justTokens(text string) (tokens []string, rest string) {
	for depth := 0; text != ""; {
		size := 1
		switch c := text[0]; {
		case c == '\n' && depth <= 0:
			return tokens, text[1:]
		case c == '#':
			text = strings.TrimLeftFunc(text, func(r rune) bool { return r != '\n' })
			continue
		case c == ' ' || c == '\t' || c == '\n' || c == '\\':
			text = strings.TrimPrefix(text, "\\")
			text = text[min(1, len(text)):]
			continue
		case c == '"' || c == '\'' || c == '`':
			size = quotedSize(text)
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		case isNameRune(rune(c)):
			size = len(text) - len(strings.TrimLeftFunc(text, func(r rune) bool { return isNameRune(r) || r == '-' }))
		case len(text) > 1 && slices.Contains([]string{":=", "==", "!=", "=~", "&&", "||", "::"}, text[:2]):
			size = 2
		}
		tokens, text = append(tokens, text[:size]), text[size:]
	}
	return tokens, ""
}

func delimiter(quoted string) string {
	if triple := strings.Repeat(quoted[:1], 3); strings.HasPrefix(quoted, triple) {
		return triple
	}
	return quoted[:1]
}

func quotedSize(text string) int {
	mark := delimiter(text)
	for i := len(mark); i < len(text); i++ {
		if strings.HasPrefix(text[i:], mark) {
			return i + len(mark)
		}
		if text[i] == '\\' && mark[0] == '"' {
			i++
		}
	}
	return len(text)
}
