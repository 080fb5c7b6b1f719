package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/call"
	"intutic-gate/internal/place"
	"intutic-gate/internal/recipe"
)

// nxTargets follows Nx into the commands of its projects' targets, and the package scripts that it takes for targets.
func (w *walker) nxTargets(p *Program) bool {
	a := argv.Spec{Flags: "-t|--target|--targets= -p|--project|--projects= -c|--configuration= --exclude= --base= --head= --output-style="}.Parse(p.Args[1:])
	if a.Has("--help|-h|--graph|--dry-run") {
		return false
	}
	isComma := func(r rune) bool { return r == ',' }
	projects, targets := strings.FieldsFunc(a.Value("-p"), isComma), strings.FieldsFunc(a.Value("-t"), isComma)
	switch verb := a.Operand(0); {
	case verb == "run-many" || verb == "affected":
		// Both flags take several words, and no name is likely to be a project's and a target's.
		if targets = append(targets, a.Operands[1:]...); len(projects) > 0 {
			projects = append(projects, a.Operands[1:]...)
		} else {
			projects = []string{"*"}
		}
	case verb == "run" && strings.Contains(a.Operand(1), ":"):
		project, target, _ := strings.Cut(a.Operand(1), ":")
		projects, targets = []string{project}, []string{target}
	case verb == "run":
		targets = []string{a.Operand(1)}
	case argv.OneOf("|reset|show|graph|generate|g|list|report|migrate|add|init|release|repair|daemon|sync|watch|connect", verb):
		return false
	default:
		projects, targets = append(projects, a.Operands[1:min(2, len(a.Operands))]...), []string{verb}
	}
	root, ran := w.nxRoot(p.Dir), false
	for _, dir := range append(w.workspaceFolders(root), root) {
		project := w.readNxProject(dir)
		named := slices.ContainsFunc(projects, func(name string) bool { return argv.Wildcard(name, project.name) })
		if project.name == "" || !named && (len(projects) > 0 || dir != p.Dir) {
			continue
		}
		for _, target := range targets {
			ran = w.runNxTarget(root, project, target, a.Value("-c")) || ran
		}
	}
	return ran
}

func (w *walker) nxRoot(from string) string {
	for dir := range place.Upward(from) {
		if w.places().Disk.Exists(path.Join(dir, "nx.json")) {
			return dir
		}
	}
	return from
}

type nxProject struct {
	dir, name string
	file      *File
	targets   *call.Value
}

func (w *walker) readNxProject(dir string) nxProject {
	file, project := w.readManifest(path.Join(dir, "project.json"))
	packageFile, pkg := w.readPackage(dir)
	if file == nil {
		file, project = packageFile, pkg.Get("nx")
	}
	if file == nil {
		return nxProject{}
	}
	return nxProject{dir, cmp.Or(project.Get("name").Text(), pkg.Get("name").Text(), path.Base(dir)), file, project.Get("targets")}
}

func (w *walker) runNxTarget(root string, project nxProject, name, configuration string) bool {
	// A colon may be part of the target's name, or stand before a configuration.
	if at := strings.LastIndexByte(name, ':'); at > 0 && project.targets.Get(name) == nil && project.targets.Get(name[:at]) != nil {
		name, configuration = name[:at], name[at+1:]
	}
	target := project.targets.Get(name)
	option := func(key string) *call.Value {
		chosen := target.Get("configurations").Get(cmp.Or(configuration, target.Get("defaultConfiguration").Text()))
		return cmp.Or(chosen.Get(key), target.Get("options").Get(key), target.Get(key))
	}
	commands := slices.Collect(option("commands").Items())
	if single := option("command"); single != nil {
		commands = append(commands, single)
	}
	if len(commands) == 0 {
		_, pkg := w.readPackage(project.dir)
		return pkg != nil && w.runTask(project.dir, "", name, nil)
	}
	fill := strings.NewReplacer("{workspaceRoot}", root, "{projectRoot}", project.dir, "{projectName}", project.name)
	for _, command := range commands {
		code := fill.Replace(plainText(commandOf(command)))
		w.runStep(recipe.Step{Dir: place.Join(root, fill.Replace(option("cwd").Text())), Code: code},
			&File{Path: project.file.Path, Task: name, Written: project.file.Written})
	}
	return true
}
