package powershell

import "strings"

// currentItem is $_. PowerShell's variables get lower-case names in bash, and
// the environment's upper-case ones, since Windows ignores the case of both.
// The translation's own are in mixed case.
const currentItem = "psitem"

// variableName reads what follows a $.
func (p *parser) variableName() string {
	if p.take("{") {
		return p.through("}")
	}
	start := p.at
	if p.while(isNamePart); p.peek() == ':' && isNamePart(p.ahead(1)) {
		p.at++
		p.while(isNamePart)
	}
	return p.text[start:p.at]
}

func (p *parser) variable(name string) value {
	if name, inEnvironment := cutPrefixFold(name, "env:"); inEnvironment {
		p.note(Sure)
		return environment(name)
	}
	switch name = localName(name); name {
	case "null":
		p.note(Hint)
		return value{}
	case "true", "false":
		return literal(name)
	case "home", "pwd":
		return variable(strings.ToUpper(name))
	case "psscriptroot":
		return output(`dirname "$0"`)
	case "args":
		return output(`printf '%s\n' "$@"`)
	}
	return variable(name)
}

func localName(name string) string {
	name = name[strings.IndexByte(name, ':')+1:] // a scope, such as script:
	if name == "_" {
		return currentItem
	}
	return identifier(strings.ToLower(name))
}

func identifier(name string) string {
	name = strings.Map(func(r rune) rune {
		if r < 0x80 && isNamePart(byte(r)) {
			return r
		}
		return '_'
	}, name)
	if name == "" || isDigit(name[0]) {
		return "_" + name
	}
	return name
}

func environmentName(name string) string { return identifier(strings.ToUpper(name)) }

// environment returns a variable of the environment, and knows Windows' usual folders.
func environment(name string) value {
	switch name = environmentName(name); name {
	case "USERPROFILE", "HOMEPATH":
		return variable("HOME")
	case "HOMEDRIVE":
		return literal("")
	case "USERNAME":
		return variable("USER")
	case "CD":
		return variable("PWD")
	case "APPDATA":
		return variable("HOME").plus(literal("/AppData/Roaming"))
	case "LOCALAPPDATA":
		return variable("HOME").plus(literal("/AppData/Local"))
	case "SYSTEMDRIVE":
		return literal("C:")
	case "SYSTEMROOT", "WINDIR":
		return literal("C:/Windows")
	case "PROGRAMFILES":
		return literal("C:/Program Files")
	case "PROGRAMDATA":
		return literal("C:/ProgramData")
	}
	return variable(name)
}

// assign returns the code that gives a variable, named as in PowerShell, a value.
func (p *parser) assign(name string, appends bool, v value) string {
	operator := when(appends, "+") + "="
	if name, inEnvironment := cutPrefixFold(name, "env:"); inEnvironment {
		return "export " + environmentName(name) + operator + v.arg()
	}
	name = localName(name)
	if p.meanings["$"+name] = ""; IsCmdlet(strings.ToLower(v.text())) {
		p.meanings["$"+name] = v.text()
	}
	switch {
	case name == "null":
		return discard(v.printed())
	case name == "erroractionpreference" && strings.EqualFold(v.text(), "stop"):
		return "set -e"
	case v.keys == nil:
		return name + operator + "(" + v.render(word.item) + ")"
	}
	// Each entry is a variable of its own, for members and splatting to find.
	var entries, all []string
	for i, key := range v.keys {
		entries = append(entries, entryName(name, key)+"=("+v.words[i].item()+")")
		all = append(all, variable(entryName(name, key)).args())
	}
	p.tables[name] = v.keys
	return group(strings.Join(entries, "\n") + "\n" + name + "=(" + strings.Join(all, " ") + ")")
}

func entryName(table, key string) string { return table + "__" + identifier(strings.ToLower(key)) }

func cutPrefixFold(text, prefix string) (string, bool) {
	if len(text) < len(prefix) || !strings.EqualFold(text[:len(prefix)], prefix) {
		return text, false
	}
	return text[len(prefix):], true
}
