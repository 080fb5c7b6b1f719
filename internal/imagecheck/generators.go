package imagecheck

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/shell"
)

// regenerated returns the paths that a program rewrites without destroying
// anything, which is why no effect names them.
func (c *Checker) regenerated(run *effects.Run) []string {
	switch name, args := toolName(run), run.Args; {
	case name == "kustomize" && args.Fits("edit|create|init|fix"):
		return kustomizationNames()
	case name == "helm" && args.Fits("package|pull|fetch"):
		own := argv.Spec{Flags: "-d|--destination= --untardir="}.Parse(run.Program.Args[1:])
		if own.Has("--untar") {
			return []string{path.Join(own.Value("-d"), own.Value("--untardir"), path.Base(args.Operand(1)))}
		}
		return []string{path.Join(own.Value("-d"), "*.tgz")}
	case name == "helm" && args.Fits("dependency|dependencies|dep update|up|build"):
		return []string{path.Join(args.Operand(2), "charts")}
	case name == "git" && changesCheckout(args):
		if args.Fits("checkout|restore") && args.Separator > 0 {
			return args.Operands[args.Separator:]
		}
		return c.checkout(run.Path(args.Value("-C")))
	case name == "gh" && args.Fits("pr checkout|co,repo sync"), name == "glab" && args.Fits("mr checkout"),
		argv.OneOf("hg|svn|jj|sl", name) && args.Fits("update|up|checkout|co|switch|goto|merge|rebase|revert|restore|edit,pull -u|--update"),
		name == "patch" && len(args.Operands) == 0 && !c.hasEffect(run):
		return c.checkout(run.Dir)
	case run.Wraps || argv.OneOf("set|grep|rg|go|ps|echo|printf", name):
		return nil
	}
	return slices.DeleteFunc(slices.Concat(c.outputs(run), c.rewritten(run)), func(file string) bool { return file == "" || shell.HasUnknown(file) })
}

func (c *Checker) checkout(dir string) []string {
	return []string{cmp.Or(c.Disk.Repository(dir), dir)}
}

func (c *Checker) hasEffect(run *effects.Run) bool {
	return slices.ContainsFunc(c.Analysis.Effects, func(e effects.Effect) bool { return e.Run == run })
}

// outputs returns the paths that a program is told to put its results in.
func (c *Checker) outputs(run *effects.Run) []string {
	args := argv.Spec{Flags: "-o|--output|--out|--output-file= --output-dir|--output-files|--out-dir|--outdir|--untardir="}.Parse(run.Program.Args[1:])
	// For most programs -o names a format.
	files := slices.DeleteFunc(args.Values("-o"), func(file string) bool {
		return !strings.ContainsAny(file, "./") && !c.Disk.Exists(run.Path(file)) && run.Name() != "kustomize" && !run.Args.Fits("kustomize")
	})
	return append(files, args.Values("--output-dir")...)
}

const (
	// manifestTools write manifests. Their settings say where, if no argument does.
	manifestTools = "cdk8s|kompose|kpt|tk|operator-sdk|controller-gen|score-k8s|score-compose|dasel"
	// writingWords are the names, subcommands and flags by which a program says that it writes.
	writingWords = "set|set-*|set_*|put|edit|update*|bump*|patch|replace|write|pin|fix|gen|gen.*|generate*|render*|convert|synth|export|fn|" +
		"controller-gen|--write|--in-place|--inplace|--fix"
)

// rewritten returns the paths that are given to a program whose effects are not
// known, and whose words say that it writes.
func (c *Checker) rewritten(run *effects.Run) []string {
	isTool := argv.OneOf(manifestTools, run.Name())
	isScript := run.Code != nil && run.Code.Language != shell.Shell
	if !isTool && !isScript && run.Known() {
		return nil
	}
	if !slices.ContainsFunc(run.Program.Args, func(word string) bool { return !isManifestName(word) && argv.OneOf(writingWords, path.Base(word)) }) {
		return nil
	}
	var files []string
	for _, word := range run.Program.Args[1:] {
		if file := word[strings.IndexByte(word, '=')+1:]; isManifestName(file) || file != "" && c.Disk.IsDir(run.Path(file)) {
			files = append(files, file)
		}
	}
	if isTool && len(files) == 0 {
		return c.checkout(run.Dir)
	}
	return files
}

func changesCheckout(args argv.Args) bool {
	// A new branch that starts here keeps the files as they are.
	if rest, ok := args.MatchAny("checkout|switch -b|-B|-c|-C|--create"); ok {
		named := args.Value("-b|-B|-c|--create") != ""
		return len(rest.Operands) > 1 || named && len(rest.Operands) > 0
	}
	return args.Fits("pull|checkout|switch|merge|rebase|cherry-pick|revert|am|apply,stash !list|show,restore !--staged,reset --hard|--keep|--merge,submodule update")
}
