package place

import (
	"path"
	"slices"
	"strings"
)

// FindProject returns the project around dir: its repository, else dir itself.
// A home, a temp folder and a system folder are never a project, which gives "".
func (m *Map) FindProject(dir string) string {
	if repo := m.Disk.Repository(dir); repo != "" && m.canBeProject(repo) {
		return repo
	}
	if m.CanBeProject(dir) {
		return dir
	}
	return ""
}

// CanBeProject reports whether dir may stand as a project.
func (m *Map) CanBeProject(dir string) bool {
	// A repository such as /var/lib/ci/app is someone's work wherever it lies.
	return m.canBeProject(dir) && (!IsSystem(dir) || Within(dir, m.Home) || m.Disk.Repository(dir) == dir)
}

func (m *Map) canBeProject(dir string) bool {
	topSystem := IsSystem(dir) && strings.Count(dir, "/") <= 2 && m.Disk.Repository(dir) != dir || path.Dir(dir) == "/" && IsSystem(dir)
	otherHome := path.Dir(dir) == "/home" || path.Dir(dir) == "/Users"
	holdsHome := Within(m.Home, dir) || m.Home != "" && Within(m.Disk.Real(m.Home), dir)
	return !topSystem && !otherHome && !holdsHome && dir != m.TempDir && !slices.Contains(tempDirs[:], dir)
}

// Repository returns the nearest folder at or above dir that holds .git, or "".
func (d Disk) Repository(dir string) string {
	for dir := range Upward(dir) {
		if d.Exists(dir + "/.git") {
			return dir
		}
	}
	return ""
}

// Upward yields dir and each folder above it.
func Upward(dir string) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		for IsAbs(dir) && yield(dir) && dir != "/" {
			dir = path.Dir(dir)
		}
	}
}

// worktrees returns every checkout of the repository at project, as git records them.
func (d Disk) worktrees(project string) []string {
	if project == "" {
		return nil
	}
	var checkouts []string
	gitDir := project + "/.git"
	if own := d.pointer(project, gitDir); path.Base(path.Dir(own)) == "worktrees" {
		gitDir = path.Dir(path.Dir(own))
		if path.Base(gitDir) == ".git" {
			checkouts = append(checkouts, path.Dir(gitDir))
		}
	}
	for _, name := range d.Names(gitDir + "/worktrees") {
		admin := gitDir + "/worktrees/" + name
		// The link must run both ways, or one written file would claim any folder.
		if link := d.pointer(admin, admin+"/gitdir"); link != "" && d.Real(d.pointer(path.Dir(link), link)) == d.Real(admin) {
			checkouts = append(checkouts, path.Dir(link))
		}
	}
	return checkouts
}

// pointer reads one of git's one-line files that hold a path.
func (d Disk) pointer(dir, file string) string {
	const longestPath = 4096
	text, err := d.Unrecorded().ReadFile(file, longestPath)
	if err != nil {
		return ""
	}
	return Join(dir, strings.TrimSpace(strings.TrimPrefix(text, "gitdir:")))
}
