package effects

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/place"
	"intutic-gate/internal/shell"
)

var versionControl = [...]tool{
	{names: "git", flags: shell.GitFlags, style: argv.Ordered, does: git},
	{
		names: "hg|sl", flags: "-R|--repository= -r|--rev= -m|--message= --cwd=", dry: "-n,purge|clean -p|--print",
		harms: []harm{{"revert,update|up|checkout|co|goto -C|--clean", GitDiscard}, {"purge|clean", GitClean}},
		acts:  []act{{"push", Deploy}},
	},
	{
		names: "svn", flags: "-m|--message=",
		harms: []harm{{"revert", GitDiscard}, {"cleanup --remove-unversioned", GitClean}, {"delete|del|rm|remove *://*", GitDeleteRemote}},
	},
	{names: "p4", flags: "-c= -p= -u=", dry: "-n,revert -a|-k", harms: []harm{{"revert", GitDiscard}, {"clean", GitClean}, {"obliterate -y", GitHistory}}},
	// The rest of what jj does to a working copy, jj undo brings back.
	{names: "jj", flags: "-R|--repository= -m|--message=", harms: []harm{{"op|operation abandon", GitHistory}, {"git push --deleted", GitDeleteRemote}}, acts: []act{{"git push", Deploy}}},
	{names: "git-filter-repo|bfg", dry: "--analyze,--version", harms: []harm{{always, GitHistory}}},
}

// gitCommand is one of git's subcommands, which each have flags of their own.
type gitCommand struct {
	names, flags, dry string
	harms             []harm
	does              func(r *Run)
}

var gitCommands = [...]gitCommand{
	{names: "commit", flags: "-m|--message= -F|--file= -n|--no-verify -a|--all -C= -c= --author= --date= --amend"},
	{names: "reset", flags: "--hard --soft --mixed --keep --merge", harms: []harm{{"--hard", GitResetHard}}},
	{names: "checkout", flags: "-b= -B= --orphan= -f|--force --ours|-2 --theirs|-3 --conflict= --pathspec-from-file= -p|--patch", does: gitCheckout},
	{names: "switch", flags: "-c|--create= -C|--force-create= --orphan= -f|--force|--discard-changes", harms: []harm{{"-f", GitDiscard}}},
	{names: "restore", flags: "-s|--source= -S|--staged -W|--worktree --ours|-2 --theirs|-3 --conflict= -p|--patch", does: gitRestore},
	{names: "clean", flags: "-f|--force -n|--dry-run -e|--exclude= -i|--interactive", dry: "-n,-i", does: gitClean},
	{names: "stash", flags: "-m|--message=", harms: []harm{{"drop|clear", GitStashDrop}}},
	{
		names: "push|send-pack", dry: "-n", does: gitPush,
		flags: "-f|--force --force-with-lease=? --force-if-includes -d|--delete -n|--dry-run -o|--push-option= --repo= -u|--set-upstream --mirror --prune --no-verify",
	},
	{names: "worktree", flags: "-f|--force -b= -B= --reason=", does: gitWorktree},
	{names: "submodule", flags: "-f|--force", harms: []harm{{"deinit|update -f", GitDiscard}}},
	{names: "annex", harms: []harm{{"drop|dropunused --force", GitDiscard}}},
	{names: "read-tree", dry: "-n", harms: []harm{{"--reset -u", GitResetHard}}},
	{names: "checkout-index", flags: "-f|--force --prefix=", harms: []harm{{"-f !--prefix", GitDiscard}}},
	{names: "update-ref", harms: []harm{{"-d refs/stash", GitStashDrop}}},
	{
		names: "reflog", flags: "--expire= --expire-unreachable=", dry: "-n",
		harms: []harm{{"expire --expire|--expire-unreachable=now|all|0*,drop", GitHistory}, {"delete *stash*", GitStashDrop}},
	},
	{names: "filter-branch|filter-repo", dry: "--analyze,--version", harms: []harm{{always, GitHistory}}},
	{names: "rm", flags: "-n|--dry-run -f|--force", dry: "-n,--cached", does: gitRemove},
	{names: "apply|am", flags: "-p= -C= --directory= --exclude= --include= --whitespace=", does: gitApply},
	{
		names: "clone", does: gitClone,
		flags: "-b|--branch= -o|--origin= -c|--config= -j|--jobs= -u|--upload-pack= --depth= --filter= --reference= --template= --shallow-since= --separate-git-dir=",
	},
	{names: "archive", flags: "-o|--output= --format= --prefix= --remote=", does: func(r *Run) { r.writesOutput(r.Args.Value("-o")) }},
	{names: "mv", dry: "-n", does: move},
	{names: "tag", flags: "-m|--message= -F|--file= -l|--list -d|--delete -v|--verify --contains= --points-at= --sort= --merged= --format=", does: gitTag},
	{names: "rebase", flags: "-x|--exec= --onto= -s= -X=", does: gitRebase},
	{names: "show|cat-file|diff|blame|log", flags: "-S= -G= -L= -n= --grep= --author= --format=? --pretty=?", does: gitShow},
	{names: "config", flags: "-f|--file=", does: gitConfig},
	{names: "credential|credential-*", does: gitCredential},
}

func git(r *Run) {
	global := r.Args
	name := global.Operand(0)
	repo := place.JoinAll(r.Dir, global.Values("-C"))
	tree, _ := r.Getenv("GIT_WORK_TREE")
	repo = place.Join(repo, cmp.Or(global.Value("--work-tree"), tree))
	for _, setting := range append(global.Values("-c"), r.a.gitAliases[name]) {
		if alias, ok := strings.CutPrefix(setting, "alias."+name+"="); ok && !r.withinAlias(name) {
			line, isShell := strings.CutPrefix(alias, "!")
			if !isShell {
				line = "git " + alias
			}
			r.starts(repo, shell.WithArgs(line, global.After(1).Operands), nil)
		}
	}
	command := findGitCommand(name)
	r.Args = readGit(global)
	if r.Idle = r.Args.Has("--help|-h|--dry-run") || r.Args.Fits(command.dry); r.Idle {
		return
	}
	for _, h := range command.harms {
		if r.Args.After(1).Fits(h.when) {
			r.harmsAt(h.is, repo, "")
			break
		}
	}
	if command.does != nil {
		// A subcommand sees only its own operands, and takes paths from the repository.
		whole, dir := r.Args, r.Dir
		r.Args, r.Dir = whole.After(1), repo
		command.does(r)
		r.Args, r.Dir = whole, dir
	}
}

// withinAlias reports whether the run comes from the alias that it names, which git refuses.
func (r *Run) withinAlias(name string) bool {
	for p := r.Parent; p != nil; p = p.Parent {
		if p.Name() == "git" && r.tool.spec().Parse(p.Args[1:]).Operand(0) == name {
			return true
		}
	}
	return false
}

func findGitCommand(name string) gitCommand {
	if i := slices.IndexFunc(gitCommands[:], func(c gitCommand) bool { return argv.OneOf(c.names, name) }); i >= 0 {
		return gitCommands[i]
	}
	return gitCommand{}
}

// readGit reads a subcommand's own flags, given git's arguments read up to it.
func readGit(global argv.Args) argv.Args {
	spec := argv.Spec{Flags: findGitCommand(global.Operand(0)).flags, Style: argv.Abbreviated}
	return spec.Parse(global.Operands)
}

func gitCheckout(r *Run) {
	a := r.Args
	var paths []string
	switch {
	case a.Has("--ours|--theirs|-p|--conflict|-m|--merge"):
		return
	case a.Has("-f|--pathspec-from-file"):
		r.harmsAt(GitDiscard, r.Dir, "")
		return
	case a.Separator >= 0:
		paths = a.Operands[a.Separator:]
	case a.Has("-b|-B|--orphan|-t|--track|--detach") || len(a.Operands) == 0:
	case r.namesFiles(a.Operand(0)):
		paths = a.Operands
	default:
		paths = a.Operands[1:]
	}
	r.discards(paths)
}

func gitRestore(r *Run) {
	if a := r.Args; (!a.Has("-S") || a.Has("-W")) && !a.Has("--ours|--theirs|-p|--conflict|-m|--merge") {
		if a.Has("--pathspec-from-file") {
			r.harmsAt(GitDiscard, r.Dir, "")
		}
		r.discards(a.Operands)
	}
}

func (r *Run) discards(paths []string) {
	if len(paths) > 0 {
		r.harmsAt(GitDiscard, r.Dir, strings.Join(paths[:min(len(paths), 8)], " "))
	}
	for _, p := range paths {
		r.writes(p, Edit)
	}
}

// namesFiles tells a path from a branch, where checkout is given no "--".
func (r *Run) namesFiles(word string) bool {
	if argv.OneOf(".|..|./*|../*|/*|*/|:*", word) || strings.Contains(word, "*") {
		return true
	}
	disk := r.a.PlacesOf(Target{Remote: r.Remote}).Disk
	repo := disk.Repository(r.Dir)
	if repo == "" || !disk.Exists(r.Path(word)) {
		return repo == "" && place.LooksLikeFile(word)
	}
	const mostRefs = 8 << 20
	packed, _ := disk.Unrecorded().ReadFile(repo+"/.git/packed-refs", mostRefs) // without the file, no ref is packed
	return !disk.Exists(repo+"/.git/refs/heads/"+word) && !disk.Exists(repo+"/.git/refs/remotes/origin/"+word) &&
		!strings.Contains(packed, "/"+word+"\n")
}

func gitClean(r *Run) {
	paths := r.Args.Operands
	onlyOutput := len(paths) > 0 && !slices.ContainsFunc(paths, func(p string) bool { return !place.IsRebuilt(path.Clean("/" + p)) })
	unforced := !r.Args.Has("-f") && !slices.ContainsFunc(r.Program.Args, func(arg string) bool {
		return strings.HasPrefix(strings.ToLower(arg), "clean.requireforce=")
	})
	if !onlyOutput && !unforced {
		r.harmsAt(GitClean, r.Dir, "")
	}
}

func gitPush(r *Run) {
	a := r.Args
	r.Actions |= Deploy
	// Where the clone lies says nothing of its remote, unless that is a path too.
	remote := ""
	if argv.OneOf("/*|./*|../*", a.Operand(0)) {
		remote = r.Path(a.Operand(0))
	}
	refs := a.After(1)
	switch {
	case a.Has("-f|--mirror") || refs.Fits("... +*"):
		r.harmsAt(GitForcePush, remote, "")
	case a.Has("-d|--prune") || slices.ContainsFunc(refs.Operands, func(ref string) bool { return len(ref) > 1 && ref[0] == ':' }):
		r.harmsAt(GitDeleteRemote, remote, "")
	}
}

func gitClone(r *Run) {
	source := strings.TrimRight(r.Args.Operand(0), "/")
	if dir := cmp.Or(r.Args.Operand(1), strings.TrimSuffix(source[strings.LastIndexAny(source, "/:")+1:], ".git")); dir != "" {
		r.writesUnder(dir)
		r.makes(dir, false)
	}
}

func gitWorktree(r *Run) {
	if r.Args.Fits("add *") {
		r.makes(r.Args.Operand(1), false)
	}
	if rest, ok := r.Args.Match("remove -f"); ok && len(rest.Operands) > 0 {
		r.harmsAt(GitDiscard, r.Path(rest.Operand(0)), "")
	}
}

func gitRemove(r *Run) {
	for _, operand := range r.Args.Operands {
		// Without force, git refuses to remove what it could not bring back.
		if r.Args.Has("-f") {
			r.deletes(operand, r.Args.Has("-r"))
		} else {
			r.affects(Effect{Kind: Move, Target: Target{Tree: r.Args.Has("-r")}}, operand)
		}
	}
}

func gitTag(r *Run) {
	if r.Args.Fits("* !-l|-d|-v|-n|--contains|--points-at|--merged") {
		r.Actions |= Release
	}
}

func gitRebase(r *Run) {
	for _, line := range r.Args.Values("-x") {
		r.starts(r.Dir, line, nil)
	}
}

func gitShow(r *Run) {
	if r.Args.Has("--stat|--name-only|--name-status|--quiet|--numstat|-s|-e|-t") || slices.Contains(r.Program.Args, "log") && !r.Args.Has("-p|--patch") {
		return
	}
	for _, operand := range r.Args.Operands {
		file := operand[strings.IndexByte(operand, ':')+1:]
		r.out.add(r.read(file, false))
		// Writing a committed version over the file is a checkout. :2: and :3: are the sides of a conflict.
		overwrites := func(to *shell.Redirect) bool { return to.Mode == shell.Overwrite && to.Path == r.Path(file) }
		if file != operand && slices.ContainsFunc(r.Redirects, overwrites) && r.a.PlacesOf(Target{Remote: r.Remote}).Disk.Exists(r.Path(file)) {
			r.harmsAt(GitDiscard, r.Dir, file)
		}
	}
}

func gitCredential(r *Run) {
	if r.Args.Fits("fill|get") {
		r.out.add(flow{secret: &secret{name: "a stored git credential", token: true}})
	}
}

// gitConfig keeps an alias for the rest of the line.
func gitConfig(r *Run) {
	a := r.Args
	if a.Fits("set") {
		a = a.After(1)
	}
	if name, isAlias := strings.CutPrefix(a.Operand(0), "alias."); isAlias && len(a.Operands) > 1 {
		put(&r.a.gitAliases, name, a.Operand(0)+"="+a.Operand(1))
	}
}

// removesUntracked treats deleting all that git lists as untracked as the git clean that it is.
func (r *Run) removesUntracked(operand string) {
	// Only the nearest program counts: a filter in between picks some of them.
	from := r.a.upstream(operand, func(*Run) bool { return true })
	if from != nil && from.Name() == "git" && from.Args.Fits("ls-files -o|--others $ !-i|--ignored,ls-files . -o|--others $ !-i|--ignored") {
		r.harmsAt(GitClean, from.Dir, "")
	}
}
