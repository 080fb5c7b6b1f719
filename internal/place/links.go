package place

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Real resolves the links in as much of p as exists. A link to nothing is followed
// too, since writing to it makes the file that it names.
func (d Disk) Real(p string) string {
	const longestPath = 4096
	switch {
	case !d.local || len(p) > longestPath || !IsAbs(p):
		return p
	case d.mount != nil:
		return d.mount.real(p)
	}
	r := resolver{}
	if d.memory != nil {
		r.known = d.memory.resolved
	}
	return r.resolve(Join("/", p)).path
}

// A resolver asks the disk about each folder once, however many paths lie in it.
type resolver struct {
	// known is nil where nothing is remembered.
	known    map[string]resolved
	followed int
}

type resolved struct {
	path   string
	exists bool
}

// resolve walks down a clean path, as far as it exists.
func (r *resolver) resolve(p string) resolved {
	end := strings.IndexByte(p, '/')
	found := resolved{p[:end+1], true}
	for name := range strings.SplitSeq(p[end+1:], "/") {
		end += 1 + len(name)
		if found = r.step(p[:end], found.path, name); !found.exists {
			found.path += p[end:]
			break
		}
	}
	return found
}

// step resolves p, which is name in the real folder dir.
func (r *resolver) step(p, dir, name string) resolved {
	found, known := r.known[p]
	if known {
		return found
	}
	found.path = strings.TrimSuffix(dir, "/") + "/" + name
	info, err := os.Lstat(found.path)
	if found.exists = err == nil; found.exists && info.Mode()&fs.ModeSymlink != 0 {
		found = r.follow(found.path)
	}
	if r.known != nil {
		r.known[p] = found
	}
	return found
}

func (r *resolver) follow(link string) resolved {
	const mostLinks = 40
	if target, err := filepath.EvalSymlinks(link); err == nil {
		return resolved{filepath.ToSlash(target), true}
	}
	target, err := os.Readlink(link)
	// A link such as /dev/stdout may name a pipe of the gate's own.
	if r.followed++; err != nil || r.followed > mostLinks || IsSystem(link) {
		return resolved{link, false}
	}
	return r.resolve(Join(path.Dir(link), filepath.ToSlash(target)))
}
