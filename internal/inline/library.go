package inline

import (
	"strings"
	"sync"
)

// An action is what a library function does.
type action uint8

const (
	none action = iota

	// Actions that can end in an operation.
	remove     // recursive only with an option
	removeTree // recursive
	read
	readAloud
	readArgs // the files named on the command line
	load     // .env, or the given file, into the environment
	open
	write
	appendTo
	copyFile
	move
	shell       // a command line, then options
	spawn       // a command line or an argument list
	spawnTitled // a program, the name it is given, then its arguments
	spawnJoined // a program and its arguments, joined for a shell
	query
	wipe // a method of a store's client
	eval
	include // evaluates a file or an address
	getenv
	importName
	getattr
	theEnviron

	// Names that stand for a value.
	theArgs
	theArgsAfterScript
	theScript
	theScriptDir
	theOutput

	// Actions that only compute.
	output
	put // writes to the handle that is its first argument
	fetch
	chdir
	glob
	globBelow
	listNames
	listPaths
	walk
	findBelow
	join
	joinRestart
	resolve
	makePath
	resolveURL
	expandPath
	expandUser
	expandVars
	dirname
	basename
	home
	cwd
	tempRoot
	tempName
	same   // returns its argument
	opaque // returns nothing of its arguments' content
	sprintf
	decode
	compile
	keys
	pairs
	mapOver
	filterBy
	joinWith
	shift
	vector // a list of its arguments
	paste
)

// A row gives the names that share an action. A word that ends in a dot is a
// prefix for the words after it. The prefix "." marks methods of any value and
// "@." methods of a path; their receiver is the first argument.
type row struct {
	action action
	names  string
}

type library struct {
	actions  map[string]action
	triggers map[string]bool // words, one of which any program with an operation has
}

var (
	pythonLibrary = sync.OnceValue(func() *library { return index(pythonCalls) })
	jsLibrary     = sync.OnceValue(func() *library { return index(jsCalls) })
	rubyLibrary   = sync.OnceValue(func() *library { return index(rubyCalls) })
	perlLibrary   = sync.OnceValue(func() *library { return index(perlCalls) })
	phpLibrary    = sync.OnceValue(func() *library { return index(phpCalls) })
	luaLibrary    = sync.OnceValue(func() *library { return index(luaCalls) })
	rLibrary      = sync.OnceValue(func() *library { return index(rCalls) })
)

func libraryOf(lang Language) *library {
	switch lang {
	case Python:
		return pythonLibrary()
	case JavaScript:
		return jsLibrary()
	case Ruby:
		return rubyLibrary()
	case Perl:
		return perlLibrary()
	case PHP:
		return phpLibrary()
	case Lua:
		return luaLibrary()
	case R:
		return rLibrary()
	case AppleScript:
		return index(appleScriptCalls)
	}
	return nil
}

func index(rows []row) *library {
	lib := &library{actions: make(map[string]action, 256), triggers: make(map[string]bool, 128)}
	for _, row := range rows {
		prefix := ""
		for word := range strings.FieldsSeq(row.names) {
			if strings.HasSuffix(word, ".") {
				prefix = word
				continue
			}
			lib.actions[prefix+word] = row.action
			if row.action <= theEnviron {
				lib.triggers[strings.Trim(word, "$!")] = true
			}
		}
	}
	return lib
}

func (lib *library) triggered(source string) bool {
	if strings.Contains(source, "`") || strings.Contains(source, "%x") || strings.Contains(source, "<>") {
		return true
	}
	for i := 0; i < len(source); {
		end := wordEnd(source, i)
		if word := source[i:end]; word != "" && (word == "qx" || word == "fs" || word == "read" || lib.triggers[strings.TrimSuffix(word, "Sync")]) {
			return true
		}
		i = end + 1
	}
	return false
}

// lookup returns the action of a dotted name, however it is qualified.
func (r *reader) lookup(dotted string) action {
	switch r.lang {
	case JavaScript:
		dotted = strings.TrimSuffix(dotted, "Sync")
	case Perl:
		if !strings.HasPrefix(dotted, "$") { // a package, not an object
			dotted = dotted[strings.LastIndexByte(dotted, '.')+1:]
		}
	case Ruby:
		dotted = strings.TrimPrefix(dotted, "Kernel.")
	case R:
		dotted = strings.TrimPrefix(dotted, "base.")
	case Python:
		dotted = strings.TrimPrefix(strings.TrimPrefix(dotted, "builtins."), "__builtins__.")
	}
	act := r.lib.actions[dotted]
	for i := 0; act == none && i < min(len(r.stars), 8); i++ {
		act = r.lib.actions[r.stars[i]+dotted]
	}
	return act
}

// jsModule returns the module that require or import gives for a specifier.
func jsModule(specifier string) value {
	specifier = strings.TrimPrefix(strings.TrimPrefix(specifier, "node:"), "npm:")
	switch specifier {
	case "fs/promises", "fs-extra", "graceful-fs":
		specifier = "fs"
	case "bun":
		specifier = "Bun"
	case "path/posix":
		specifier = "path"
	}
	return value{kind: name, text: specifier}
}
