package builtin

import (
	"path"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/effects"
)

// routineLosses are what build and test scripts do to things of their own:
// a test database, fixtures, generated files, a toolchain's installer.
const routineLosses = "destructive.db.*|destructive.container.*|destructive.remote_code|destructive.git.discard|destructive.git.clean|" +
	"destructive.infra.kubernetes|destructive.infra.release|secrets.file.read|secrets.file.replace|secrets.print"

// setUpTasks name the tasks that fetch a project's tools, and so run their installers.
const setUpTasks = "*install*|*setup*|*bootstrap*|*tools*|*deps*|init|prepare"

// isRoutine reports whether an effect is an ordinary part of a build or test
// script that was on disk before the call.
func isRoutine(id string, e *effects.Effect) bool {
	if e.Run == nil || !argv.OneOf(routineLosses, id) && !e.IfEmpty {
		return false
	}
	routine := false
	for p := e.Run.Program; p != nil; p = p.Parent {
		file := p.File
		// A script answers for what its code does, not for being run.
		if p.Code != nil && p.Code.File != nil && (p != e.Run.Program || e.InCode) {
			file = p.Code.File
		}
		if file == nil {
			continue
		}
		if file.Written {
			return false
		}
		// The outermost script decides: "npm test" may call "db:reset", but not the other way round.
		name := file.Task
		if name == "" {
			name = path.Base(file.Path)
		}
		routine = isRoutineName(name) || p.Code != nil && len(p.Code.Args) > 0 && isRoutineName(p.Code.Args[0]) ||
			id == string(effects.RemoteCode) && file.Task != "" && argv.OneOf(setUpTasks, name)
	}
	return routine
}

func isRoutineName(name string) bool {
	const (
		routine = "test|tests|testing|spec|specs|e2e|ci|build|lint|check|coverage|bench|compile|configure|gradlew|mvnw|integration|verify|" +
			"unit|unittest|unittests|testacc|smoke|fuzz|cover|benchmark|typecheck|vet|fmt|format|generate|gen|codegen|docs|dist"
		drastic = "reset|drop|wipe|nuke|destroy|purge|teardown|prod|production"
	)
	found := name == "all" || name == "default"
	for word := range strings.FieldsFuncSeq(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune(":._- ", r) }) {
		word = strings.TrimPrefix(strings.TrimPrefix(word, "pre"), "post")
		if argv.OneOf(drastic, word) {
			return false
		}
		found = found || argv.OneOf(routine, word)
	}
	return found
}
