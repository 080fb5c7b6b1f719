package place

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
	"unsafe"

	"github.com/bmatcuk/doublestar/v4"
)

// A Disk reads a machine's files, and never blocks on a pipe or a device. The
// zero Disk holds no file at all: it stands for a machine that is not this one.
type Disk struct {
	local bool
	// mount, if set, is all that the Disk holds.
	mount  *mount
	memory *memory
}

// A memory is what one call has learnt of the disk.
type memory struct {
	read     map[reading]bool
	resolved map[string]resolved
}

type reading struct{ name, text string }

// Recording returns a Disk that remembers what is read through it, for [Disk.Digest],
// and where links lead. It is for one call, and not safe for concurrent use.
func (d Disk) Recording() Disk {
	d.memory = &memory{read: map[reading]bool{}, resolved: map[string]resolved{}}
	return d
}

// Note remembers text that a decision rests on, but that came from no file.
func (d Disk) Note(name, text string) {
	if d.memory != nil {
		d.memory.read[reading{name, text}] = true
	}
}

// Digest sums up everything that was read or noted, whatever the order.
func (d Disk) Digest() string {
	var sums []string
	if d.memory != nil {
		for r := range d.memory.read {
			sums = append(sums, fmt.Sprintf("%q %x", r.name, sha256.Sum256([]byte(r.text))))
		}
	}
	slices.Sort(sums)
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(sums, "\n"))))
}

// Unrecorded returns the Disk for reading what has no bearing on an approval.
func (d Disk) Unrecorded() Disk { return Disk{local: d.local, mount: d.mount} }

// LocalDisk returns this machine's disk.
func LocalDisk() Disk { return Disk{local: true} }

// Errors of [Disk.ReadFile], besides those of the system.
var (
	ErrNotRegular = errors.New("not a regular file")
	ErrTooLarge   = errors.New("too large")
)

// Stat follows links, and returns nil for a path that cannot be reached.
func (d Disk) Stat(p string) fs.FileInfo {
	host := d.OnHost(p)
	if host == "" {
		return nil
	}
	info, _ := os.Stat(host)
	return info
}

// Exists reports whether p can be reached.
func (d Disk) Exists(p string) bool { return d.Stat(p) != nil }

// IsDir reports whether p is a folder.
func (d Disk) IsDir(p string) bool {
	info := d.Stat(p)
	return info != nil && info.IsDir()
}

// Names lists a folder, sorted.
func (d Disk) Names(dir string) []string {
	if !d.IsDir(dir) {
		return nil
	}
	entries, _ := os.ReadDir(d.OnHost(dir)) // what could be read is all there is to go on
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

// Glob expands a shell pattern. It walks no tree: ** is one level, like *.
func (d Disk) Glob(pattern string) []string {
	const most = 4096
	found := []string{""}
	for segment := range strings.SplitSeq(strings.TrimPrefix(pattern, "/"), "/") {
		var next []string
		for _, dir := range found {
			if !HasGlob(segment) {
				next = append(next, dir+"/"+segment)
				continue
			}
			for _, name := range d.Names(dir + "/") {
				if len(next) < most && MatchName(segment, name) {
					next = append(next, dir+"/"+name)
				}
			}
		}
		found = next
	}
	return found
}

// HasGlob reports whether text holds a shell wildcard.
func HasGlob(text string) bool { return strings.ContainsAny(text, "*?[") }

// MatchName reports whether a shell pattern selects a file name. As in a shell,
// only a leading dot selects a hidden one.
func MatchName(pattern, name string) bool {
	if strings.HasPrefix(name, ".") && !strings.HasPrefix(pattern, ".") {
		return false
	}
	matched, _ := doublestar.Match(pattern, name) // a bad pattern selects nothing
	return matched
}

// ReadFile returns a regular file's text without any byte order mark. Past
// limit bytes it returns the first limit of them, and [ErrTooLarge].
func (d Disk) ReadFile(p string, limit int64) (string, error) {
	data, err := d.ReadBytes(p, limit)
	text := strings.TrimPrefix(unsafe.String(unsafe.SliceData(data), len(data)), "\uFEFF")
	if data != nil {
		d.Note(p, text)
	}
	return text, err
}

// ReadBytes is [Disk.ReadFile] for what is not text, and remembers nothing.
func (d Disk) ReadBytes(p string, limit int64) ([]byte, error) {
	host := d.OnHost(p)
	if host == "" {
		return nil, fs.ErrNotExist
	}
	info, err := os.Stat(host)
	if err != nil {
		return nil, named(err, p)
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is %w", p, ErrNotRegular)
	}
	file, err := os.OpenFile(host, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, named(err, p)
	}
	defer file.Close()
	data := make([]byte, min(info.Size(), limit))
	n, err := io.ReadFull(file, data)
	if info.Size() > limit {
		err = fmt.Errorf("%s is %w (over %d bytes)", p, ErrTooLarge, limit)
	}
	return data[:n], err
}

// IsMissing reports whether an error from [Disk.ReadFile] means that there is no such file.
func IsMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// IsLink reports whether p is itself a symbolic link.
func (d Disk) IsLink(p string) bool {
	host := d.OnHost(p)
	if host == "" {
		return false
	}
	info, err := os.Lstat(host)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}
