package powershell

import (
	"slices"
	"strings"

	"intutic-gate/internal/argv"
)

// member returns a property of a value, or with args that are not nil what a method does.
func (p *parser) member(v value, name string, args []value) value {
	if table, ok := v.only(variablePiece); ok && slices.ContainsFunc(p.tables[table], func(key string) bool { return strings.EqualFold(key, name) }) {
		return variable(entryName(table, name))
	}
	first, second := nth(args, 0), nth(args, 1)
	switch name {
	case "fullname", "path", "pspath", "providerpath", "content", "value", "line", "tostring", "trim", "trimend", "getenumerator":
		if _, isLiteral := first.only(literalPiece); isLiteral || first.isNull() {
			return value{words: v.words}
		}
	case "parent", "directory", "directoryname":
		return output(p.spend("dirname " + v.arg()))
	case "name", "key", "keys":
		if listsEnvironment(v.printed()) {
			return p.filter(v, "cut -d= -f1")
		}
		return output(p.spend("basename " + v.arg()))
	case "length", "count", "contains", "containskey", "startswith", "endswith", "exists":
		return p.filter(p.computed(v, all(args)), "wc")
	case "split":
		return p.split(v, all(args))
	case "delete":
		return output(p.spend(line("rm", when(first.text() == "true", "-r"), "--", v.paths())))
	case "downloadstring", "downloaddata":
		return output(p.spend("curl " + first.arg()))
	case "downloadfile":
		return output(p.spend(line("curl", first.arg(), "-o", second.paths())))
	case "uploadfile":
		return output(p.spend(line("curl", first.arg(), "-T", nth(args, len(args)-1).paths())))
	case "foreach":
		if first.block {
			return p.filter(v, forEachItem(first.printed()))
		}
	}
	return p.computed(v, all(args))
}

// static returns what a method of a .NET class does.
func (p *parser) static(class, method string, args []value) value {
	first, second := nth(args, 0), nth(args, 1)
	var code string
	switch name := class + "::" + method; {
	case name == "io.directory::delete":
		code = line("rm", when(second.text() == "true", "-r"), "--", first.paths())
	case name == "io.file::delete":
		code = "rm -- " + first.paths()
	case argv.OneOf("io.file::move|io.directory::move", name):
		code = line("mv --", first.paths(), second.paths())
	case name == "io.file::copy":
		code = line("cp --", first.paths(), second.paths())
	case argv.OneOf("io.file::read*", name):
		code = p.readFiles(first)
	case argv.OneOf("io.file::write*|io.file::append*", name):
		code = group(second.printed()) + " | " + p.writeFiles(first, strings.HasPrefix(method, "append"))
	case name == "io.file::exists":
		code = "test -e " + first.paths()
	case name == "io.path::combine":
		return single(all(args).joined("/"))
	case name == "io.path::gettemppath":
		return variable("TEMP").plus(literal("/"))
	case name == "environment::getfolderpath":
		if folder := first.text(); folder != "" && !strings.EqualFold(folder, "UserProfile") {
			return variable("HOME").plus(literal("/" + strings.TrimPrefix(folder, "My")))
		}
		return variable("HOME")
	case name == "environment::getenvironmentvariable" && first.text() != "":
		return environment(first.text())
	case name == "environment::getenvironmentvariables":
		code = environmentListing
	case name == "environment::setenvironmentvariable" && first.text() != "":
		code = p.assign("env:"+first.text(), false, second)
	case argv.OneOf("string::isnull*", name):
		code = "! " + group(first.tested())
	case name == "convert::frombase64string":
		return p.filter(first, "base64 -d")
	case name == "scriptblock::create":
		block := p.filter(first, runsInput)
		block.block = true
		return block
	case name == "io.path::getfullpath":
		return first
	default:
		return p.computed(value{}, all(args))
	}
	return output(p.spend(code))
}

func nth(values []value, i int) value {
	if i < 0 || i >= len(values) {
		return value{}
	}
	return values[i]
}

func all(values []value) value {
	var list value
	for _, v := range values {
		list.words = append(list.words, v.words...)
	}
	return list
}
