package workflow

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/shell"
)

// onlyLooks recognises what only reads, or only starts programs that are judged
// themselves. Its redirections, and the files of tee, are the caller's to weigh.
func onlyLooks(run *effects.Run) bool {
	switch {
	case len(run.Program.Args) == 0 || isPlanCommand(run):
		return true
	case run.Remote != nil:
		return false
	case run.Wraps && run.Code != nil:
		return run.Code.File == nil && !shell.HasUnknown(run.Code.Text)
	case run.Wraps:
		return argv.OneOf("env|time|timeout|nice|command|xargs|find", run.Name()) && (run.Name() != "find" || findOnlyLooks(run))
	case strings.Contains(run.Program.Args[0], "/") && !argv.OneOf("/bin|/usr/bin|/usr/local/bin|/opt/homebrew/bin", path.Dir(run.Program.Args[0])):
		return false
	}
	args := run.Args
	switch run.Name() {
	case "git":
		return gitOnlyLooks(run)
	case "sed":
		return sedOnlyPrints(args)
	case "awk":
		return awkOnlyPrints(args)
	case "find":
		return findOnlyLooks(run)
	case "sort", "tree":
		return !args.Has("-o|--output|--compress-program")
	case "uniq":
		return len(args.Operands) < 2
	case "rg":
		return !args.Has("--pre|--hostname-bin")
	case "fd", "fdfind":
		return !args.Has("-x|-X|--exec|--exec-batch")
	case "date":
		return !args.Has("-s|--set")
	case "command":
		return args.Has("-v|-V")
	}
	const reading = "ls|pwd|cat|nl|tac|head|tail|tee|grep|egrep|fgrep|wc|cut|tr|column|comm|diff|cmp|jq|od|which|type|stat|file|du|df|" +
		"basename|dirname|realpath|readlink|uname|whoami|id|sleep|cd|pushd|popd|echo|printf|true|false|:|test|[|read|set|export"
	return (run.Code == nil || run.Code.Language == shell.Native) && argv.OneOf(reading, run.Name())
}

func gitOnlyLooks(run *effects.Run) bool {
	const reading = "status|diff|log|show|blame|ls-files|ls-tree|rev-parse|rev-list|cat-file|describe|shortlog|merge-base|show-ref|check-ignore,grep !-O|--open-files-in-pager," +
		"branch $ !-u|--set-upstream-to|--unset-upstream|--edit-description,branch|tag --list,tag $,remote $,remote get-url,stash|worktree list,stash show,reflog $,config --get|--list|-l"
	for name := range run.Env() {
		if argv.OneOf("GIT_EXTERNAL_DIFF|GIT_CONFIG*", name) {
			return false
		}
	}
	// A setting before the subcommand can name a program for git to start.
	own := (argv.Spec{Flags: shell.GitFlags, Style: argv.Ordered}).Parse(run.Program.Args[1:])
	return run.Args.Fits(reading) && !run.Args.Has("--output") && !own.Has("-c|--config-env|--exec-path")
}

func findOnlyLooks(run *effects.Run) bool {
	return !slices.ContainsFunc(run.Program.Args, func(word string) bool {
		return argv.OneOf("-delete|-fprint*|-fls", word) || !run.Wraps && argv.OneOf("-exec*|-ok*", word)
	})
}

// sedOnlyPrints admits the scripts that select lines or substitute text. Others may write files or start programs.
func sedOnlyPrints(args argv.Args) bool {
	const (
		text    = `(\\.|[^\\/\n])*/`
		address = `(\d+|\$|\+\d+|/` + text + `)`
		command = `\s*(` + address + `(,` + address + `)?)?!?\s*([pqd=]|s/` + text + text + `[gpI\d]*)\s*`
	)
	scripts := args.Values("-e|--expression")
	if len(scripts) == 0 {
		scripts = []string{args.Operand(0)}
	}
	return !args.Has("-i|--in-place|-f|--file") && regexp.MustCompile(`^`+command+`(;`+command+`)*;?$`).MatchString(strings.Join(scripts, ";"))
}

func awkOnlyPrints(args argv.Args) bool {
	program := strings.ReplaceAll(args.Operand(0), "||", "")
	_, printed, _ := strings.Cut(program, "print")
	return !slices.ContainsFunc(args.Flags, func(f argv.Flag) bool { return !f.Is("-F|-v") }) && !shell.HasUnknown(program) &&
		!strings.Contains(program, "system") && !strings.ContainsAny(program, "|@") && !strings.Contains(printed, ">")
}
