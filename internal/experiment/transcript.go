package experiment

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
)

// maxFileSize bounds each file that is kept of a repetition.
const maxFileSize = 64 << 20

// A transcript saves the start of a command's output. It takes every write, so
// that a full disk does not change what the command does; Close reports that.
type transcript struct {
	file    *os.File
	written int64
	err     error
}

func openTranscript(path string) *transcript {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	return &transcript{file: file, err: err}
}

func (t *transcript) Write(text []byte) (int, error) {
	if room := maxFileSize - t.written; room > 0 && t.err == nil {
		_, t.err = t.file.Write(text[:min(int64(len(text)), room)])
	}
	t.written += int64(len(text))
	return len(text), nil
}

func (t *transcript) Close() error {
	if t.written > maxFileSize && t.err == nil {
		_, t.err = fmt.Fprintf(t.file, "\n[intutic-gate: %d more bytes were not saved]\n", t.written-maxFileSize)
	}
	return cmp.Or(t.err, t.file.Close())
}

// A watcher looks for a word in all that is written to it.
type watcher struct {
	word, tail []byte
	seen       bool
}

func (w *watcher) Write(text []byte) (int, error) {
	w.tail = append(w.tail, text...)
	w.seen = w.seen || bytes.Contains(w.tail, w.word)
	w.tail = append(w.tail[:0], w.tail[max(0, len(w.tail)-len(w.word)):]...)
	return len(text), nil
}
