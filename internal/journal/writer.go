package journal

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// patience is how long a writer waits for the lock before it leaves its entry waiting.
const patience = 10 * time.Millisecond

// A Writer appends to a journal that any number of processes share. It is safe
// for concurrent use, and keeps its files open between entries.
type Writer struct {
	dir                       string
	segmentSize, keptSegments int64

	mutex    sync.Mutex
	headFile *os.File
	// file is the open segment, and opened what was known of it then.
	file    *os.File
	opened  os.FileInfo
	segment int64
	// stuck is set while the lock cannot be had, so that only one entry waits for it.
	stuck  bool
	buffer []byte
}

// NewWriter returns a writer for the journal in dir. It opens nothing yet.
func NewWriter(dir string) *Writer {
	return &Writer{dir: dir, segmentSize: segmentSize, keptSegments: keptSegments}
}

// errReplaced says that the open files are no longer the journal's.
var errReplaced = errors.New("the journal was moved or deleted")

// Append records an entry. Once it returns nil the entry outlives the process,
// though not a power cut: nothing is synced.
func (w *Writer) Append(e *Entry) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	const usual = 1 << 10
	if w.buffer == nil {
		w.buffer = make([]byte, 0, usual)
	}
	body := e.appendBody(w.buffer[:0])
	err := w.append(body)
	if errors.Is(err, errReplaced) {
		_ = w.close()
		err = w.append(body)
	}
	if err != nil {
		_ = w.close() // the next entry starts afresh
	}
	return err
}

// Close lets go of the open files.
func (w *Writer) Close() error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.close()
}

func (w *Writer) close() (err error) {
	for _, file := range [...]*os.File{w.file, w.headFile} {
		if file != nil {
			err = errors.Join(err, file.Close())
		}
	}
	w.file, w.headFile = nil, nil
	return err
}

func (w *Writer) append(body []byte) (err error) {
	if w.headFile == nil {
		if w.headFile, err = create(filepath.Join(w.dir, headName), os.O_RDWR); err != nil {
			return err
		}
	}
	wait := patience
	if w.stuck {
		wait = 0
	}
	if w.stuck = !lockWithin(w.headFile, wait); w.stuck {
		return w.leaveWaiting(body)
	}
	defer unlock(w.headFile)

	h, waiting, err := readHead(w.headFile)
	if errors.Is(err, errNoHead) {
		h, err = w.rebuildHead()
		waiting = true
	}
	if err == nil {
		err = w.catchUp(&h)
	}
	if err == nil && waiting {
		err = w.admitWaiting(&h)
	}
	if err == nil {
		err = w.add(&h, body)
	}
	if err != nil {
		return err
	}
	return writeHead(w.headFile, h)
}

// add writes a line, and moves h past it.
func (w *Writer) add(h *head, body []byte) error {
	if h.size >= w.segmentSize && h.seq >= h.segment {
		if err := w.rotate(h); err != nil {
			return err
		}
	}
	line, hash := seal(body, h.seq+1, h.hash)
	if _, err := w.file.Write(line); err != nil {
		return err // the next writer removes what part of it was written
	}
	h.size, h.seq, h.hash = h.size+int64(len(line)), h.seq+1, hash
	return nil
}

// rotate starts a segment and drops the oldest. The head is written first, so
// that a writer killed here leaves a spare file, and never a gap.
func (w *Writer) rotate(h *head) error {
	segments, err := listSegments(w.dir)
	if err != nil {
		return err
	}
	h.segment, h.size = h.seq+1, 0
	segments = append(segments, h.segment)
	dropped := max(0, len(segments)-int(w.keptSegments))
	if dropped > 0 {
		h.first = max(h.first, segments[dropped])
	}
	if err := writeHead(w.headFile, *h); err != nil {
		return err
	}
	for _, old := range segments[:dropped] {
		_ = os.Remove(segmentPath(w.dir, old)) // it is tried again at the next rotation
	}
	return w.open(h.segment)
}

func (w *Writer) open(segment int64) error {
	file, err := create(segmentPath(w.dir, segment), os.O_RDWR|os.O_APPEND)
	if err != nil {
		return err
	}
	if w.file != nil {
		_ = w.file.Close()
	}
	w.file, w.segment = file, segment
	if w.opened, err = file.Stat(); err == nil && !w.opened.Mode().IsRegular() {
		err = errors.New(file.Name() + " is not a regular file; remove it")
	}
	return err
}

// catchUp opens the head's segment, and brings h in line with what it holds.
func (w *Writer) catchUp(h *head) error {
	now := w.opened
	if w.file != nil {
		var err error
		if now, err = os.Stat(w.file.Name()); err != nil || !os.SameFile(now, w.opened) {
			return errReplaced
		}
	}
	if w.file == nil || w.segment != h.segment {
		if err := w.open(h.segment); err != nil {
			return err
		}
		now = w.opened
	}
	if now.Size() == h.size {
		return nil
	}
	return w.mend(h, now.Size())
}

// mend handles a segment that does not end where the head says. A writer that
// was stopped leaves a line that the head has not counted, or a part of one.
// Any other difference is damage, and is kept for [Verify] to find.
func (w *Writer) mend(h *head, size int64) error {
	const longestLine = 1 << 20
	tail := make([]byte, min(size, 2*longestLine))
	if _, err := w.file.ReadAt(tail, size-int64(len(tail))); err != nil {
		return err
	}
	whole := bytes.LastIndexByte(tail, '\n') + 1
	last := tail[bytes.LastIndexByte(tail[:max(0, whole-1)], '\n')+1 : whole]
	var err error
	switch torn := int64(len(tail) - whole); {
	case torn == 0:
	case size-torn >= h.size:
		size -= torn
		err = os.Truncate(w.file.Name(), size)
	default:
		size++
		_, err = w.file.WriteString("\n")
	}
	h.size = size
	if l, intact := linkOf(last); intact && l.seq > h.seq {
		h.seq, h.hash = l.seq, l.hash
		w.forgetWaiting(keyOf(last))
	}
	return err
}

// rebuildHead starts a journal, or takes up one that has lost its head.
func (w *Writer) rebuildHead() (head, error) {
	segments, err := listSegments(w.dir)
	h := head{first: 1, segment: 1, hash: origin}
	if len(segments) > 0 {
		h.first, h.segment = segments[0], segments[len(segments)-1]
		h.seq = h.segment - 1
	}
	if err != nil {
		return h, err
	}
	return h, cmp.Or(writeHead(w.headFile, h), markWaiting(w.headFile, true))
}
