package effects

import (
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/place"
	"intutic-gate/internal/shell"
)

// A madeFolder is one that the line asks to have made.
type madeFolder struct {
	by *shell.Program
	// mayExist is set for mkdir -p and cp -r, whose author need not take the folder to be new.
	mayExist bool
}

func makeFolders(r *Run) {
	for _, operand := range r.Args.Operands {
		r.makes(operand, r.Name() == "mkdir" && r.Args.Has("-p"))
	}
}

func makeTemporary(r *Run) {
	if r.PrintsKnown {
		r.makes(strings.TrimSpace(r.Prints), false)
	}
}

func (r *Run) makes(arg string, mayExist bool) {
	dir := r.Path(arg)
	if _, known := r.a.made[dir]; !known && r.Remote == nil && !shell.HasUnknown(dir) && !place.HasGlob(dir) {
		put(&r.a.made, dir, madeFolder{r.Program, mayExist})
	}
}

// InFreshFolder reports whether an effect stays within a folder that is not there
// now, that the line makes, and that can hold nothing older than the line.
func (a *Analysis) InFreshFolder(e *Effect) bool {
	if e.Run == nil || e.Remote != nil || e.IfEmpty || len(a.made) == 0 || a.bringsFiles() {
		return false
	}
	disk := a.opts.Places.Disk
	for dir := range place.Upward(e.Path) {
		if made, ok := a.made[dir]; ok && made.by.Before(e.Run.Program) && (!made.mayExist || dir == e.Path) {
			_, err := disk.ReadFile(dir, 0)
			return place.IsMissing(err) && disk.IsDir(a.opts.Places.Home)
		}
	}
	return false
}

// bringsFiles reports whether the line moves or mounts anything, which can put older files in a new folder.
func (a *Analysis) bringsFiles() bool {
	if a.brings == nil {
		found := false
		for i := range a.Effects {
			found = found || a.Effects[i].Kind == Move
		}
		for _, r := range a.Runs {
			found = found || argv.OneOf("*mount*|*fs|*fuse*|hdiutil|veracrypt", r.Name()) || r.Args.Fits("mount|move|moveto,* mv,worktree move")
		}
		a.brings = &found
	}
	return *a.brings
}
