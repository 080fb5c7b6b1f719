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

// isRoutine reports whether an effect is an ordinary part of a build or test
// script that was on disk before the call.
func isRoutine(id string, e *effects.Effect) bool {
	if e.Run == nil || !argv.OneOf(routineLosses, id) {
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
		routine = isRoutineName(name) || p.Code != nil && len(p.Code.Args) > 0 && isRoutineName(p.Code.Args[0])
	}
	return routine
}

func isRoutineName(name string) bool {
	const (
		routine = "test|tests|testing|spec|specs|e2e|ci|build|lint|check|coverage|bench|compile|configure|gradlew|mvnw|integration|verify"
		drastic = "reset|drop|wipe|nuke|destroy|purge|teardown|prod|production"
	)
	found := false
	for word := range strings.FieldsFuncSeq(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune(":._- ", r) }) {
		word = strings.TrimPrefix(strings.TrimPrefix(word, "pre"), "post")
		if argv.OneOf(drastic, word) {
			return false
		}
		found = found || argv.OneOf(routine, word)
	}
	return found
}
