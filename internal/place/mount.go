package place

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
)

// A mount shows a folder of this machine at a path of another.
type mount struct {
	at string
	// host holds no link.
	host string
}

// Mounting returns a Disk that holds this machine's folder host at the path at,
// and nothing else: what a link or ".." leads to outside it is missing. It
// records with d.
func (d Disk) Mounting(host, at string) Disk {
	return Disk{local: true, mount: &mount{at: at, host: LocalDisk().Real(host)}, memory: d.memory}
}

// OnHost returns the path by which another program of this machine reaches p, or "" if none can.
func (d Disk) OnHost(p string) string {
	switch {
	case !d.local:
		return ""
	case d.mount == nil:
		return p
	}
	host, _ := d.mount.resolve(p)
	return host
}

// resolve returns p on the host, as named and without links, or "" twice.
func (m *mount) resolve(p string) (named, resolved string) {
	const longestPath = 4096
	// Windows would take a backslash for a separator, which Clean does not.
	if p = path.Clean(p); !Within(p, m.at) || len(p) > longestPath || strings.Contains(p, `\`) {
		return "", ""
	}
	named = path.Join(m.host, p[len(m.at):])
	if resolved = LocalDisk().Real(named); !Within(resolved, m.host) {
		return "", ""
	}
	return named, resolved
}

func (m *mount) real(p string) string {
	if _, resolved := m.resolve(p); resolved != "" {
		return path.Join(m.at, resolved[len(m.host):])
	}
	return p
}

// named makes an error tell of the path that was asked for, not of the host's.
func named(err error, p string) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		failure.Path = p
	}
	return err
}

// A Mirror is a folder of this machine that is a copy of one on another.
type Mirror struct{ Host, Of string }

// FromHost returns where a folder of this machine lies on the call's, going by the mirror.
func (m *Map) FromHost(dir string) string {
	if m.Mirror.Host == "" || dir == "" {
		return dir
	}
	rel, err := filepath.Rel(m.Mirror.Host, dir)
	if err != nil {
		return dir
	}
	return path.Join(m.Mirror.Of, filepath.ToSlash(rel))
}
