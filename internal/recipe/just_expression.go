package recipe

import (
	"path"
	"strconv"
	"strings"
)

// An expression is what is left of some tokens, which are evaluated as they are read.
type expression struct {
	*justfile
	tokens []string
	params map[string]string
}

func (j *justfile) evaluate(tokens []string, params map[string]string) string {
	return (&expression{j, tokens, params}).sum()
}

func (j *justfile) variable(name string, params map[string]string) string {
	if value, isParam := params[name]; isParam {
		return value
	}
	if _, known := j.values[name]; !known {
		j.values[name] = j.Unknown // also while it is under way, should it refer to itself
		if tokens, defined := j.expressions[name]; defined {
			j.values[name] = j.evaluate(tokens, nil)
		}
	}
	return j.values[name]
}

func (e *expression) next() (token string) {
	if len(e.tokens) > 0 {
		token, e.tokens = e.tokens[0], e.tokens[1:]
	}
	return token
}

func (e *expression) accept(token string) bool {
	return len(e.tokens) > 0 && e.tokens[0] == token && e.next() != ""
}

// skipValue returns the tokens of one value, unevaluated.
func (e *expression) skipValue() []string {
	start := e.tokens
	for depth := 0; len(e.tokens) > 0; {
		switch e.next() {
		case "(", "{":
			depth++
		case ")", "}":
			depth--
		}
		if depth <= 0 && (len(e.tokens) == 0 || e.tokens[0] != "(") {
			break
		}
	}
	return start[:len(start)-len(e.tokens)]
}

func (e *expression) sum() string {
	if !e.enter() {
		e.tokens = nil
		return e.Unknown
	}
	defer e.leave()
	value := ""
	if len(e.tokens) > 0 && e.tokens[0] != "/" {
		value = e.value()
	}
	switch {
	case !e.spend(len(value)):
		return e.Unknown
	case e.accept("+"):
		return value + e.sum()
	case e.accept("/"):
		return value + "/" + e.sum()
	}
	return value
}

func (e *expression) value() string {
	switch token := e.next(); {
	case token == "(":
		defer e.accept(")")
		return e.sum()
	case token == "if":
		return e.choice()
	case token[0] == '"' || token[0] == '\'' || token[0] == '`':
		return e.quoted(token)
	case e.accept("("):
		var args []string
		for len(e.tokens) > 0 && !e.accept(")") {
			args = append(args, e.sum())
			e.accept(",")
		}
		return e.function(token, args)
	default:
		return e.variable(token, e.params)
	}
}

func (e *expression) quoted(token string) string {
	text := strings.TrimSuffix(strings.TrimPrefix(token, delimiter(token)), delimiter(token))
	if token[0] == '`' {
		return strings.TrimRight(e.Run(Step{File: e.file, Goal: e.goal, Dir: e.workDir, Code: text, Captured: true}), "\n")
	}
	if unescaped, err := strconv.Unquote(token); token[0] == '"' && err == nil && !hasUnknown(unescaped) {
		return unescaped
	}
	return text
}

// choice reads "A == B { … } else { … }".
func (e *expression) choice() string {
	left, operator, right := e.sum(), e.next(), e.sum()
	block := func() string {
		e.accept("{")
		defer e.accept("}")
		return e.sum()
	}
	then, otherwise := block(), ""
	if e.accept("else") && len(e.tokens) > 0 && e.tokens[0] == "if" {
		otherwise = e.sum()
	} else {
		otherwise = block()
	}
	switch {
	case hasUnknown(left+right) || operator == "=~":
		return e.Unknown
	case (left == right) == (operator == "=="):
		return then
	}
	return otherwise
}

func (e *expression) function(name string, args []string) string {
	first := strings.Join(args[:min(1, len(args))], "")
	switch strings.Replace(name, "_directory", "_dir", 1) {
	case "justfile_dir", "source_dir":
		return path.Dir(e.file)
	case "justfile", "source_file":
		return e.file
	case "invocation_dir", "invocation_dir_native":
		return e.Dir
	case "home_dir":
		return e.Home
	case "just_executable":
		return "just"
	case "quote":
		return quote(first)
	case "join":
		return path.Join(args...)
	case "require", "which":
		return first
	case "env", "env_var", "env_var_or_default":
		value, set := e.Getenv(first)
		if !set && len(args) > 1 {
			return args[1]
		}
		return value
	}
	return e.Unknown
}
