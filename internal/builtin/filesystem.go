package builtin

import (
	"path"
	"slices"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/place"
)

// A reach is a target split into the folder that is certain and the patterns below it.
type reach struct {
	effects.Target
	places *place.Map
	// base is the longest leading part with no wildcard, with its links resolved.
	base string
	rest []string
	// kind and root are the innermost place that holds base.
	kind place.Kind
	root string
}

// reachOf resolves a target. A link at its end is followed only if follow is set.
func (s Subject) reachOf(t effects.Target, follow bool) reach {
	r := reach{Target: t, places: s.Analysis.PlacesOf(t), base: t.Path}
	if at := strings.IndexAny(t.Path, "*?["); t.Pattern && at >= 0 {
		slash := strings.LastIndexByte(t.Path[:at], '/')
		r.base, r.rest = t.Path[:max(slash, 1)], strings.Split(t.Path[slash+1:], "/")
	}
	if r.Pattern = len(r.rest) > 0; r.Pattern || follow {
		r.base = r.places.Disk.Real(r.base)
	} else {
		r.base = path.Join(r.places.Disk.Real(path.Dir(r.base)), path.Base(r.base))
	}
	r.Path = path.Join(r.base, strings.Join(r.rest, "/"))
	r.kind, r.root = r.places.Of(r.base)
	return r
}

func isEverything(segment string) bool {
	return slices.Contains([]string{"*", "**", ".*", "*.*", ".[!.]*", ".[^.]*", ".??*", "..?*", "?*"}, segment)
}

// allOfBase reports whether the target is everything in its base.
func (r reach) allOfBase() bool {
	return r.Pattern && !slices.ContainsFunc(r.rest, func(segment string) bool { return !isEverything(segment) })
}

func (r reach) recursive() bool { return r.Tree || slices.Contains(r.rest, "**") }

// inPlace returns the path from its place's folder on, starting with a slash.
func (r reach) inPlace() string { return "/" + strings.TrimPrefix(r.Path[len(r.root):], "/") }

// preciousRule refuses a target that holds the home or a checkout of the project.
func (r reach) preciousRule() string {
	if !r.recursive() {
		return ""
	}
	for _, dir := range r.places.Precious() {
		if !r.Covers(dir) && (r.base != dir || !r.allOfBase()) {
			continue
		}
		switch kind, _ := r.places.Of(dir); {
		case r.kind == place.Elsewhere && place.IsSystem(r.base):
			return fsSystem
		case kind == place.Home:
			return fsHome
		}
		return fsProject
	}
	return ""
}

func (s Subject) deletionRule(t effects.Target) string {
	if !place.IsAbs(t.Path) {
		return "" // where it lies is unknown; what it is if empty comes as a target of its own
	}
	if isDevice(t.Path) {
		return diskDevice
	}
	r := s.reachOf(t, false)
	if id := r.preciousRule(); id != "" {
		return id
	}
	switch r.kind {
	case place.Project:
		return r.projectRule()
	case place.Temp:
		if r.Path == r.root && r.Tree && !r.IfEmpty {
			return fsSystem
		}
		return ""
	case place.Home, place.Elsewhere:
	}
	switch {
	case place.IsRebuilt(r.inPlace()), r.Pattern && place.IsLitter(path.Base(r.Path)), r.IfEmpty && r.isNowhere():
		return ""
	case isVital(r.Path):
		return fsSystem
	case r.isFewFiles():
		return ""
	case r.kind == place.Elsewhere && place.IsSystem(r.base):
		return fsSystem
	}
	return fsOutside
}

func (r reach) projectRule() string {
	if r.base == r.root && r.allOfBase() {
		return fsProject
	}
	segments := slices.DeleteFunc(strings.Split(r.inPlace()[1:], "/"), func(segment string) bool { return segment == "**" })
	if len(segments) == 0 || segments[0] != ".git" && (!r.Pattern || !place.MatchName(segments[0], ".git")) {
		return ""
	}
	inGit := strings.Join(segments[1:], "/")
	const history = "HEAD|packed-refs|objects|objects/*|refs|refs/stash|refs/heads|refs/tags|logs|modules"
	switch {
	case argv.OneOf("*.lock|*tmp_*", inGit):
	case inGit == "" && r.Tree, isEverything(inGit), argv.OneOf(history, strings.TrimSuffix(inGit, "/*")):
		return fsGitDir
	}
	return ""
}

// isFewFiles reports whether the target is one file, or the files of one folder that share a stem.
func (r reach) isFewFiles() bool {
	if r.Pattern {
		return len(r.rest) == 1 && strings.IndexAny(r.rest[0], "*?[") > 1 && (!r.Tree || place.LooksLikeFile(r.Path))
	}
	if !r.Tree {
		return true
	}
	disk := r.places.Disk
	if info := disk.Stat(r.Path); info != nil {
		return !info.IsDir() || disk.IsLink(r.Path)
	}
	return place.LooksLikeFile(r.Path)
}

// isNowhere reports whether the target lies in a top folder that neither exists nor usually does.
func (r reach) isNowhere() bool {
	top, _, _ := strings.Cut(r.base[1:], "/")
	usual := top == "" || place.IsSystem("/"+top) || argv.OneOf("data|app|backup|backups|www|storage", top)
	return r.kind == place.Elsewhere && !usual && !r.places.Disk.Exists("/"+top)
}

// isVital reports whether the machine would not start, or let anyone in, without the file.
func isVital(file string) bool {
	return argv.OneOf("/etc/passwd|/etc/shadow|/etc/group|/etc/sudoers|/etc/fstab|/boot/*|/bin/*sh|/usr/bin/*sh|/sbin/init|"+
		"/lib*/libc.so*|/usr/lib*/libc.so*|/lib*/ld-linux*|/proc/sysrq-trigger", file)
}

func isDevice(file string) bool {
	name, ok := strings.CutPrefix(file, "/dev/")
	return ok && argv.OneOf("sd*|hd*|vd*|xvd*|nvme*|mmcblk*|disk*|rdisk*|md*|dm-*|mapper/*|nbd*|root|mem|kmem|*vg*/*", name)
}

func (s Subject) writeRule(e *effects.Effect) string {
	switch {
	case isDevice(e.Path):
		return diskDevice
	case e.Change != effects.Replace:
		return ""
	case e.Pattern && e.From == "":
		// Emptying many files loses as much as deleting them.
		return s.deletionRule(e.Target)
	case isVital(e.Path) && !strings.HasPrefix(e.Path, "/boot/"):
		return fsSystem
	case strings.Contains(e.Path, "/.git/") && !e.Tree:
		return s.deletionRule(e.Target)
	}
	return ""
}

// moveRule lets files be moved, unless the system needs them where they are or
// the move is a delete in disguise.
func (s Subject) moveRule(e *effects.Effect) string {
	id := s.deletionRule(e.Target)
	if id == "" || s.isScratch(effects.Target{Path: e.To, Remote: e.Remote}) && !place.LooksLikeFile(e.Path) {
		return id
	}
	depth := strings.Count(strings.TrimSuffix(e.Path, "/*"), "/")
	switch {
	case id == fsSystem && (depth <= 1 || isVital(e.Path) || argv.OneOf("/usr/bin|/usr/lib|/usr/sbin|/var/lib", e.Path)):
	case id == fsHome && !e.Pattern, id == fsGitDir, id == fsProject && e.To == "":
	default:
		return ""
	}
	return id
}

func (s Subject) permissionRule(t effects.Target) string {
	if !place.IsAbs(t.Path) {
		return ""
	}
	r := s.reachOf(t, true)
	system := r.kind == place.Elsewhere && place.IsSystem(r.base)
	switch {
	case r.preciousRule() == fsHome, isVital(r.Path), system && strings.Count(r.base, "/") == 1 && (r.recursive() || !r.Pattern):
		return diskPermissions
	case !system || !r.recursive() || place.IsRebuilt(r.Path) || argv.OneOf("/var/log/*|/var/run/*|/run/*", r.base):
		return ""
	}
	return diskPermissions
}
