package imagecheck

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/place"
	"intutic-gate/internal/shell"
)

// MaxFile bounds one file, and one renderer's output.
const MaxFile = 32 << 20

// isStream reports whether an argument names stdin or a process substitution.
func isStream(arg string) bool {
	return arg == "-" || arg == "/dev/stdin" || strings.HasPrefix(arg, "/dev/fd/")
}

func isManifestName(name string) bool { return argv.OneOf("*.yaml|*.yml|*.json", name) }

// path resolves an argument to a file of this machine.
func (r *reader) path(arg string) (string, bool) {
	file := r.run.Path(arg)
	switch {
	case r.run.Remote != nil:
		r.fail(Location{}, "%s is on %s, where it cannot be read; deploy from here, or pipe the manifest in", r.quote(arg), r.quote(r.run.Remote.Name))
	case shell.HasUnknown(arg) || shell.HasUnknown(file):
		r.fail(Location{}, "the path %s is computed, so it cannot be read; write it out", r.in(file).File)
	default:
		return r.followed(arg), true
	}
	return "", false
}

// followed resolves an argument as the system does, where ".." leaves the folder that a link leads to.
func (r *reader) followed(arg string) string {
	before, after, climbs := strings.Cut("/"+arg+"/", "/../")
	if !climbs || place.HasGlob(r.run.Dir+before) {
		return r.run.Path(arg)
	}
	dir := r.Disk.Real(r.run.Path(strings.TrimPrefix(before, "/")))
	for part := range strings.SplitSeq("../"+after, "/") {
		if part == ".." {
			dir = r.Disk.Real(dir)
		}
		dir = path.Join(dir, part)
	}
	if named := r.run.Path(arg); r.Disk.Real(named) == r.Disk.Real(dir) {
		return named
	}
	return dir
}

// paths is [reader.path] with wildcards expanded, as a shell, a loop or kubectl itself would.
func (r *reader) paths(arg string) []string {
	pattern, ok := r.path(arg)
	if !ok {
		return nil
	}
	if !place.HasGlob(pattern) || r.Disk.Exists(pattern) {
		return []string{pattern}
	}
	if !r.unchanged(pattern) {
		return nil
	}
	base, rest := doublestar.SplitPattern(pattern)
	var files []string
	r.walk(base, func(file string, isDir bool) bool {
		name := strings.TrimPrefix(file[len(base):], "/")
		if matched, _ := doublestar.Match(rest, name); matched { // a bad pattern selects nothing
			files = append(files, file)
		}
		return isDir && (strings.Contains(rest, "**") && !r.Disk.IsLink(file) || strings.Count(name, "/") < strings.Count(rest, "/"))
	})
	if len(files) == 0 {
		r.fail(r.in(pattern), "no file matches")
	}
	return files
}

// walk visits what a folder holds, and enters where visit says so.
func (r *reader) walk(dir string, visit func(file string, isDir bool) (enter bool)) {
	for _, name := range r.Disk.Names(dir) {
		if file := path.Join(dir, name); r.ctx.Err() == nil && visit(file, r.Disk.IsDir(file)) {
			r.walk(file, visit)
		}
	}
	if r.ctx.Err() != nil && len(r.problems) == 0 {
		r.fail(r.in(dir), "there was no time to read all of it")
	}
}

// read returns a file as the run will find it.
func (r *reader) read(file string) (string, bool) {
	if r.visited != nil {
		r.visited[file] = true
	}
	if !r.unchanged(file) {
		return "", false
	}
	text, err := r.Disk.ReadFile(file, MaxFile)
	switch {
	case err == nil:
		return text, true
	case place.IsMissing(err):
		r.fail(r.in(file), "there is no such file; check the path, and the folder that the command runs in")
	case errors.Is(err, place.ErrNotRegular):
		r.fail(r.in(file), "this is not a regular file, so it cannot be read ahead of the deploy")
	case errors.Is(err, place.ErrTooLarge):
		r.fail(r.in(file), "the file is over %d MiB; split it", MaxFile>>20)
	default:
		if failed, ok := errors.AsType[*fs.PathError](err); ok {
			err = failed.Err
		}
		r.fail(r.in(file), "the file cannot be read: %v", err)
	}
	return "", false
}

// manifestsAt reads what kubectl's -f names.
func (r *reader) manifestsAt(arg string, recursive bool) {
	switch {
	case isStream(arg):
		r.manifestStream(r.Analysis.Script.Content(r.run.Program, arg))
		return
	case isURL(arg):
		r.remote("manifest", arg, Location{})
		return
	}
	for _, file := range r.paths(arg) {
		if r.Disk.IsDir(file) {
			r.manifestFolder(file, recursive)
		} else {
			r.manifestFile(file)
		}
	}
}

func (r *reader) manifestFile(file string) {
	if text, ok := r.read(file); ok {
		r.scanOf(r.in(file)).manifests(text)
	}
}

func (r *reader) manifestFolder(dir string, recursive bool) {
	pattern := dir + "/*.{yaml,yml,json}"
	if recursive {
		pattern = dir + "/**/*.{yaml,yml,json}"
	}
	if !r.unchanged(pattern) {
		return
	}
	var files []string
	r.walk(dir, func(file string, isDir bool) bool {
		if !isDir && isManifestName(file) {
			files = append(files, file)
		}
		return isDir && recursive && !r.Disk.IsLink(file)
	})
	if len(files) == 0 {
		r.fail(r.in(dir), "the folder holds no .yaml, .yml or .json file")
	}
	for _, file := range files {
		r.manifestFile(file)
	}
}

// existing returns the first of the names that a folder holds, or "".
func (r *reader) existing(dir string, names ...string) string {
	if at := slices.IndexFunc(names, func(name string) bool { return r.Disk.Exists(path.Join(dir, name)) }); at >= 0 {
		return path.Join(dir, names[at])
	}
	return ""
}

// lineOf returns the line on which part first stands, or 0.
func lineOf(text, part string) int {
	before, _, found := strings.Cut(text, part)
	if !found {
		return 0
	}
	return 1 + strings.Count(before, "\n")
}
