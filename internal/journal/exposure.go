package journal

import (
	"path"
	"slices"
	"strings"

	"intutic-gate/internal/call"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/secrets"
	"intutic-gate/internal/shell"
)

// An exposure says which of a call's text is the content of files.
type exposure struct {
	request  call.Request
	analysis *effects.Analysis
	// writesFiles is set for a tool whose arguments carry a file's content.
	writesFiles bool
	// private is set where a secret may be anywhere in the text, in a shape that
	// redaction cannot know. Only paths and an outline of the commands are kept.
	private bool
	// handed are secrets that are known by the program they are given to.
	handed []string
}

func exposureOf(request call.Request, analysis *effects.Analysis) exposure {
	e := exposure{request: request, analysis: analysis}
	for _, use := range request.Files {
		// A tool of unknown purpose that names a secret file may well write it.
		if use.Op != call.ReadFile && use.Op != call.DeleteFile && (isSecretFile(use.Path) || isSecretFile(use.To)) {
			e.private = true
		}
		e.writesFiles = e.writesFiles || use.Op == call.WriteFile || use.Op == call.EditFile || use.Content != nil
	}
	if analysis == nil {
		e.private = e.private || slices.ContainsFunc(request.Commands, namesSecretFile) || slices.ContainsFunc(request.Commands, mayHandOverSecret)
	} else {
		var tangled bool
		e.handed, tangled = handedSecrets(request, analysis)
		e.private = e.private || tangled || fillsSecretFile(analysis) || slices.ContainsFunc(analysis.Runs, mayFillSecretFile) || assemblesCredential(request, analysis)
	}
	return e
}

func isSecretFile(file string) bool {
	if file == "" {
		return false
	}
	_, secret := secrets.File(path.Join("/", strings.ReplaceAll(file, `\`, "/")))
	return secret
}

const longestPath = 4 << 10

func endsPath(r rune) bool { return r <= ' ' || strings.ContainsRune(`"'<>|&;(){},=`, r) }

// isSecretPath is [isSecretFile] for a word that may be no path at all.
func isSecretPath(word string) bool {
	return len(word) <= longestPath && strings.ContainsAny(word, "./") && isSecretFile(word)
}

func namesSecretFile(command call.Command) bool {
	for word := range strings.FieldsFuncSeq(command.Line, endsPath) {
		if isSecretPath(word) || isEnvSetter(shell.ProgramName(word)) {
			return true
		}
	}
	return false
}

// fillsSecretFile reports whether text of the call may end up in a secret file.
func fillsSecretFile(analysis *effects.Analysis) bool {
	var writesText, copiesIn bool
	for i := range analysis.Effects {
		e := &analysis.Effects[i]
		switch {
		case e.Kind != effects.Write:
		case e.From != "":
			copiesIn = copiesIn || isSecretFile(e.Path)
		case e.Content == nil && e.Change == effects.Create, e.Content != nil && *e.Content == "":
		case isSecretFile(e.Path):
			return true
		default:
			writesText = true
		}
	}
	return writesText && copiesIn
}

// assemblesCredential reports whether quotes or variables join a credential from pieces.
func assemblesCredential(request call.Request, analysis *effects.Analysis) bool {
	for _, run := range analysis.Runs {
		for _, word := range run.Program.Args {
			if match, found := secrets.Find(word); found && run.File == nil {
				return !slices.ContainsFunc(request.Commands, func(c call.Command) bool { return strings.Contains(c.Line, word[match.Start:match.End]) })
			}
		}
	}
	return false
}

// mayFillSecretFile catches the writes that the analysis does not follow: those
// of a setter or an editor, of an awk program, and of a diff.
func mayFillSecretFile(run *effects.Run) bool {
	p := run.Program
	if run.File != nil {
		return false // a script's text is not in the call
	}
	switch name := p.Name(); name {
	case "add-content", "set-content", "out-file", "new-item", "tee-object", "crudini", "ex", "vi", "vim", "nvim", "sd", "patch":
		if slices.ContainsFunc(p.Args, isSecretFile) {
			return true
		}
	default:
		if isEnvSetter(name) && slices.Contains(p.Args, "set") {
			return true
		}
	}
	return pointsAtSecretFile(p.Stdin) || !p.Wraps && slices.ContainsFunc(p.Args, pointsAtSecretFile)
}

// isEnvSetter matches the programs that write .env without being told its name.
func isEnvSetter(program string) bool {
	name, _, _ := strings.Cut(program, "@") // as npx takes a version
	return name == "dotenv" || name == "dotenvx"
}

// pointsAtSecretFile reports whether text redirects to a secret file, or is a diff of one.
func pointsAtSecretFile(text string) bool {
	for _, mark := range [...]string{">", "+++ "} {
		for _, rest, found := strings.Cut(text, mark); found; _, rest, found = strings.Cut(rest, mark) {
			word := strings.TrimLeft(rest[:min(len(rest), longestPath)], ` "'`)
			if end := strings.IndexFunc(word, endsPath); end >= 0 {
				word = word[:end]
			}
			if isSecretPath(word) {
				return true
			}
		}
	}
	return false
}
