package effects

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"intutic-gate/internal/shell"
)

// rewriteTools change source files in place: by a diff, or to format them.
var rewriteTools = [...]tool{
	{names: "patch|gpatch", flags: "-i|--input= -p|--strip= -d|--directory= -o|--output= -r|--reject-file= -F|--fuzz= -z|--suffix= -B= -D=", does: patch},
	{names: "gofmt|gofumpt|goimports|shfmt", flags: "-r= -i= -w|--write", rewrites: "-w"},
	{names: "prettier", flags: "-w|--write --config= --ignore-path= --plugin= --parser= --log-level= --tab-width= --print-width=", rewrites: "-w"},
	{names: "eslint|stylelint", flags: "-c|--config= --ext= -f|--format= --max-warnings= --rule= --ignore-path= --ignore-pattern=", rewrites: "--fix"},
	{names: "biome", flags: "--config-path=", rewrites: "format|check|lint --write|--fix|--apply"},
	{names: "black|isort|rustfmt", flags: "-l|--line-length= --config= --exclude= --profile= --edition= -t=", rewrites: "!--check|--check-only|--diff|-c"},
	{names: "ruff", flags: "--config= --select= --ignore= --exclude= --line-length=", rewrites: "format !--check|--diff,check --fix !--diff"},
	{names: "clang-format|autopep8|yapf", flags: "-i|--in-place --style=", rewrites: "-i"},
	{names: "rubocop", flags: "-c|--config= --only= --except=", rewrites: "-a|-A|--autocorrect|--autocorrect-all"},
}

func patch(r *Run) {
	r.revertsDiff()
	if file := cmp.Or(r.Args.Value("-o"), r.Args.Operand(0)); file != "" {
		r.writes(file, Edit)
		return
	}
	strip, err := strconv.Atoi(r.Args.Value("-p"))
	if err != nil {
		strip = -1
	}
	r.appliesDiff(cmp.Or(r.Args.Value("-i"), "-"), r.Args.Value("-d"), strip)
}

func gitApply(r *Run) {
	if r.Args.Fits("--check|--stat|--numstat|--summary|--cached !--apply") {
		return
	}
	r.revertsDiff()
	strip, err := strconv.Atoi(r.Args.Value("-p"))
	if err != nil {
		strip = 1
	}
	if len(r.Args.Operands) == 0 {
		r.appliesDiff("-", r.Args.Value("--directory"), strip)
	}
	for _, file := range r.Args.Operands {
		r.appliesDiff(file, r.Args.Value("--directory"), strip)
	}
}

// revertsDiff notes a diff of the uncommitted changes that is applied in reverse, straight from git.
func (r *Run) revertsDiff() {
	uncommitted := func(from *Run) bool {
		rest, isDiff := from.Args.Match("diff")
		return isDiff && from.Name() == "git" && (len(rest.Operands) == 0 || from.Args.Separator == 1 || r.namesFiles(rest.Operand(0)) ||
			rest.Operand(0) == "HEAD" && (len(rest.Operands) == 1 || from.Args.Separator == 2))
	}
	if r.Args.Has("-R|--reverse") && r.a.upstream(r.Stdin, uncommitted) != nil {
		r.harmsAt(GitDiscard, r.Dir, "")
	}
}

// appliesDiff records an edit of each file that a unified diff names. A strip
// below zero keeps only the last part of each name, as patch does without -p.
func (r *Run) appliesDiff(source, dir string, strip int) {
	script, previous := r.a.Script, ""
	edits := func(name string, strip int) {
		name, _, _ = strings.Cut(strings.TrimRight(name, "\r\n"), "\t")
		if unquoted, err := strconv.Unquote(name); err == nil {
			name = unquoted
		}
		parts := strings.Split(name, "/")
		if strip < 0 {
			strip = len(parts) - 1
		}
		if name != "/dev/null" && strip < len(parts) && !shell.HasUnknown(name) {
			r.writes(path.Join(dir, strings.Join(parts[strip:], "/")), Edit)
		}
	}
	diff := script.Load(script.Content(r.Program, source))
	if !r.a.affords(diff) {
		return
	}
	for line := range strings.Lines(diff) {
		switch verb, name, _ := strings.Cut(line, " "); {
		case verb == "+++" && strings.HasPrefix(previous, "--- "):
			// Where both are there, diff -u has often been given a backup as the old name.
			if strings.HasPrefix(name, "/dev/null") {
				name = previous[len("--- "):]
			}
			edits(name, strip)
		case verb == "rename":
			_, name, _ = strings.Cut(name, " ")
			edits(name, max(strip-1, 0))
		}
		previous = line
	}
}
