// Package place says where a path lies (the project, a temp folder, a home, the
// system) and is the gate's one way to look at the files that a call names.
// Paths are clean, absolute and slash-separated.
package place

import (
	"path"
	"slices"
	"strings"
)

// A Kind is a sort of place. Places nest, and the innermost decides.
type Kind int

// The kinds of place.
const (
	Elsewhere Kind = iota
	Home
	Temp
	Project
)

// A Map is one machine's places as a single call sees them. It is not safe for
// concurrent use.
type Map struct {
	Home string
	// Project is "" where the agent started outside any project.
	Project string
	// Checkouts are repositories that count as the project, where the Disk cannot show them.
	Checkouts []string
	// TempDir is the user's own temp folder, known besides the usual ones.
	TempDir string
	// Copies, if set, is a throwaway folder that stands for the root: a path in it
	// is of the same kind as its original, though it lies in a temp folder.
	Copies string
	// Disk is the zero Disk on a machine whose files cannot be seen.
	Disk Disk
	// Mirror is set on such a machine if this one has a copy of a folder of it.
	Mirror Mirror

	roots []root
}

type root struct {
	path string
	kind Kind
}

var tempDirs = [...]string{"/tmp", "/var/tmp", "/dev/shm", "/private/tmp", "/private/var/tmp", "/var/folders", "/private/var/folders"}

// Of returns the innermost place that holds p, and that place's folder.
func (m *Map) Of(p string) (Kind, string) {
	best := root{path: "/"}
	for _, r := range m.allRoots() {
		if len(r.path) >= len(best.path) && Within(p, r.path) {
			best = r
		}
	}
	return best.kind, best.path
}

// Precious returns the home and every checkout of the project.
func (m *Map) Precious() []string {
	var dirs []string
	for _, r := range m.allRoots() {
		if r.kind == Home || r.kind == Project {
			dirs = append(dirs, r.path)
		}
	}
	return dirs
}

// allRoots lists each place under its given and its real name, the kind that
// wins a tie last.
func (m *Map) allRoots() []root {
	if m.roots != nil {
		return m.roots
	}
	for _, dir := range tempDirs {
		m.roots = append(m.roots, root{dir, Temp})
	}
	add := func(dir string, kind Kind) {
		if len(dir) > 1 {
			m.roots = append(m.roots, root{dir, kind}, root{m.Disk.Real(dir), kind})
		}
	}
	if !IsSystem(m.TempDir) {
		add(m.TempDir, Temp)
	}
	add(m.Home, Home)
	if m.Copies != "" {
		for _, original := range m.roots {
			m.roots = append(m.roots, root{m.Copies + original.path, original.kind})
		}
		add(m.Copies, Elsewhere)
	}
	add(m.Project, Project)
	for _, dir := range m.Checkouts {
		if m.CanBeProject(dir) {
			add(dir, Project)
		}
	}
	for _, dir := range m.Disk.worktrees(m.Project) {
		// One that is kept inside the project is a folder of it like any other.
		if !Within(dir, m.Project) && m.canBeProject(dir) {
			add(dir, Project)
		}
	}
	return m.roots
}

// Within reports whether p is dir or lies under it.
func Within(p, dir string) bool {
	rest, ok := strings.CutPrefix(p, dir)
	return ok && dir != "" && (rest == "" || rest[0] == '/' || dir[len(dir)-1] == '/')
}

// Below returns the path from dir to p, if p is [Within] it.
func Below(p, dir string) (string, bool) {
	if !Within(p, dir) {
		return "", false
	}
	return strings.TrimPrefix(p[len(dir):], "/"), true
}

// Join resolves p against the absolute folder dir, without looking at the disk.
func Join(dir, p string) string {
	if !IsAbs(p) {
		if !IsAbs(dir) || dir[0] == '/' {
			return path.Join(dir, p)
		}
		p = dir + "/" + p
	}
	if p[0] == '/' {
		return path.Clean(p)
	}
	// A drive's root keeps its slash, and nothing lies above it.
	return p[:2] + path.Clean(p[2:])
}

// JoinAll is [Join] for each of the steps in turn, in time that grows only with their length.
func JoinAll(dir string, steps []string) string {
	from := 0
	for i, step := range steps {
		if IsAbs(step) {
			dir, from = step, i+1
		}
	}
	return Join(dir, path.Join(steps[from:]...))
}

// IsAbs reports whether p is absolute, with or without a drive letter.
func IsAbs(p string) bool {
	return strings.HasPrefix(p, "/") || len(p) > 2 && p[1:3] == ":/"
}

var systemDirs = [...]string{
	"bin", "boot", "dev", "etc", "lib", "lib32", "lib64", "nix", "proc", "run", "sbin", "snap", "sys", "usr", "var",
	"Applications", "Library", "System", "private",
}

// sharedDirs hold people's own folders, but are nobody's own themselves.
var sharedDirs = [...]string{"home", "Users", "root", "opt", "srv", "mnt", "media", "Volumes", "tmp"}

// ownDirs lie in system folders, and hold people's own work.
var ownDirs = [...]string{"/usr/src", "/usr/local/src", "/var/www", "/var/home", "/var/task", "/var/app", "/var/lib/jenkins", "/run/media"}

// windowsDirs are the system's folders on a drive, in lower case.
var windowsDirs = [...]string{"windows", "program files", "program files (x86)", "programdata", "recovery", "boot", "system volume information"}

// cutDrive returns, in lower case, what follows the drive in a Windows path, or
// in the names that Git Bash, Cygwin and WSL give to drive C.
func cutDrive(p string) (rest string, found bool) {
	if len(p) > 1 && p[1] == ':' && p[0] != '/' {
		return strings.ToLower(strings.TrimPrefix(p[2:], "/")), len(p) == 2 || p[2] == '/'
	}
	for _, drive := range [...]string{"/c", "/mnt/c", "/cygdrive/c"} {
		if Within(p, drive) {
			return strings.ToLower(strings.TrimPrefix(p[len(drive):], "/")), true
		}
	}
	return "", false
}

// IsSystem reports whether p is the root, one of the standard folders in it, or
// lies in a folder that belongs to the operating system.
func IsSystem(p string) bool {
	if rest, onDrive := cutDrive(p); onDrive {
		top, _, deeper := strings.Cut(rest, "/")
		return rest == "" || !deeper && top == "users" || slices.Contains(windowsDirs[:], top) && !Within(rest, "windows/temp")
	}
	top, _, deeper := strings.Cut(strings.TrimPrefix(p, "/"), "/")
	if !slices.Contains(systemDirs[:], top) {
		return p == "/" || !deeper && slices.Contains(sharedDirs[:], top)
	}
	holds := func(dir string) bool { return p != dir && Within(p, dir) }
	return !slices.ContainsFunc(ownDirs[:], holds) && !slices.ContainsFunc(tempDirs[:], holds)
}
