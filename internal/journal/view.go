package journal

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// A View is a journal as it stood at one moment. Reading it holds up no writer.
type View struct {
	// Unreadable counts the lines passed over so far that are not entries.
	Unreadable int

	dir     string
	head    head
	headErr error
	// locked is set if no writer was at work, so that head and parts agree.
	locked bool
	parts  []part
	// waiting holds the entries that are not yet in the chain. seen holds their
	// keys, and those of an earlier view's, whose lines in the chain are repeats.
	waiting [][]byte
	seen    map[string]bool
	err     error
}

// A part is the stretch of a segment that a view covers.
type part struct {
	segment  int64
	file     *os.File
	from, to int64
	modified time.Time
}

// Open returns a view of the journal in dir. One that does not exist is empty.
func Open(dir string) (*View, error) {
	v := &View{dir: dir, headErr: errNoHead, seen: map[string]bool{}}
	switch headFile, err := os.OpenFile(filepath.Join(dir, headName), os.O_RDONLY|neverBlock, 0); {
	case err == nil:
		defer headFile.Close()
		if v.locked = lockWithin(headFile, 20*patience); v.locked {
			defer unlock(headFile)
		}
		if v.head, _, v.headErr = readHead(headFile); v.headErr != nil && !errors.Is(v.headErr, errNoHead) {
			return nil, v.headErr
		}
	case !errors.Is(err, fs.ErrNotExist):
		return nil, err
	}
	v.waiting = readWaiting(dir, listWaiting(dir), false)
	for _, line := range v.waiting {
		v.seen[keyOf(line)] = true
	}
	segments, err := listSegments(dir)
	for _, segment := range segments {
		err = errors.Join(err, v.addPart(segment))
	}
	if err != nil {
		v.Close()
		return nil, err
	}
	return v, nil
}

func (v *View) addPart(segment int64) error {
	file, err := os.OpenFile(segmentPath(v.dir, segment), os.O_RDONLY|neverBlock, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // it has just been dropped
	} else if err != nil {
		return err
	}
	info, err := file.Stat()
	if err != nil {
		return errors.Join(err, file.Close())
	}
	v.parts = append(v.parts, part{segment: segment, file: file, to: info.Size(), modified: info.ModTime()})
	return nil
}

// Close lets go of the view's files.
func (v *View) Close() {
	for _, p := range v.parts {
		_ = p.file.Close()
	}
}

// Err returns the error that ended a reading early, if any.
func (v *View) Err() error { return v.err }

// read returns a part's text, in buffer if it fits.
func (v *View) read(p part, buffer []byte) []byte {
	size := int(max(0, p.to-p.from))
	buffer = slices.Grow(buffer[:0], size)[:size]
	n, err := p.file.ReadAt(buffer, p.from)
	if err != nil && !errors.Is(err, io.EOF) {
		v.err = err
	}
	return buffer[:n]
}

// lines yields the whole lines of the parts changed since a time, and the
// waiting entries as the newest. A line is good until the next one.
func (v *View) lines(since time.Time, newestFirst bool) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var buffer []byte
		for i := range len(v.parts) + 1 {
			if newestFirst {
				i = len(v.parts) - i
			}
			// Some file systems round a file's time down by two seconds.
			if i < len(v.parts) && v.parts[i].modified.Add(2*time.Second).Before(since) {
				continue
			}
			if i < len(v.parts) {
				buffer = v.read(v.parts[i], buffer)
			} else {
				buffer = append(buffer[:0], bytes.Join(v.waiting, nil)...)
			}
			for line := range wholeLines(buffer, newestFirst) {
				if repeat := i < len(v.parts) && len(v.seen) > 0 && v.seen[keyOf(line)]; !repeat && !yield(line) {
					return
				}
			}
		}
	}
}

// wholeLines leaves out a last line with no line break, which is still being written.
func wholeLines(text []byte, backward bool) iter.Seq[[]byte] {
	text = text[:bytes.LastIndexByte(text, '\n')+1]
	if !backward {
		return bytes.Lines(text)
	}
	return func(yield func([]byte) bool) {
		for len(text) > 0 {
			start := bytes.LastIndexByte(text[:len(text)-1], '\n') + 1
			if !yield(text[start:]) {
				return
			}
			text = text[:start]
		}
	}
}

// Oldest yields the entries that pass the filter, oldest first.
func (v *View) Oldest(f Filter) iter.Seq[*Entry] { return v.entries(f, false) }

// Newest yields the entries that pass the filter, newest first.
func (v *View) Newest(f Filter) iter.Seq[*Entry] { return v.entries(f, true) }

func (v *View) entries(f Filter, newestFirst bool) iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		mayMatch := f.sieve()
		for line := range v.lines(f.Since, newestFirst) {
			if !mayMatch(line) {
				continue
			}
			switch e, err := Parse(line); {
			case errors.Is(err, ErrNewer):
				v.err = fmt.Errorf("%s: %w", v.dir, err)
				return
			case err != nil:
				v.Unreadable++
			case f.matches(e) && !yield(e):
				return
			}
		}
	}
}

// Next closes the view, and returns one of all that has been added since.
func (v *View) Next() (*View, error) {
	defer v.Close()
	next, err := Open(v.dir)
	if err != nil {
		return nil, err
	}
	for i := range next.parts {
		p := &next.parts[i]
		if at := slices.IndexFunc(v.parts, func(old part) bool { return sameFile(old.file, p.file) }); at >= 0 {
			p.from = min(v.wholeEnd(at), p.to)
		}
	}
	next.waiting = slices.DeleteFunc(next.waiting, func(line []byte) bool { return v.seen[keyOf(line)] })
	for id := range v.seen {
		next.seen[id] = true
	}
	return next, nil
}

// wholeEnd returns where the last whole line of a part ends.
func (v *View) wholeEnd(i int) int64 {
	p := v.parts[i]
	if p.segment != v.head.segment || p.to == v.head.size {
		return p.to
	}
	return p.from + int64(bytes.LastIndexByte(v.read(p, nil), '\n')+1)
}

func sameFile(a, b *os.File) bool {
	if a.Name() != b.Name() {
		return false
	}
	first, errA := a.Stat()
	second, errB := b.Stat()
	return errA == nil && errB == nil && os.SameFile(first, second)
}
