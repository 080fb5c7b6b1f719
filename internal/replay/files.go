package replay

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"

	"intutic-gate/internal/call"
	"intutic-gate/internal/journal"
)

const stdinPath = "-"

// A Place is where a call was read.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// FileLine returns "FILE:LINE".
func (p Place) FileLine() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// listFiles opens out folders. A path that is missing fails before anything is read.
func listFiles(paths []string) ([]string, error) {
	var files []string
	for _, path := range paths {
		if path == stdinPath {
			files = append(files, path)
			continue
		}
		info, err := os.Stat(path)
		found := []string{path}
		if err == nil && info.IsDir() {
			found, err = listFolder(path)
		}
		if err != nil {
			return nil, unreadable(path, err)
		}
		files = append(files, found...)
	}
	return files, nil
}

func listFolder(dir string) ([]string, error) {
	if files := journal.Files(dir); files != nil {
		return files, nil
	}
	var files []string
	// The separator makes the walk enter a folder that is named by a link.
	err := filepath.WalkDir(dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && filepath.Ext(path) == ".jsonl" {
			files = append(files, path)
		}
		return err
	})
	if err == nil && files == nil {
		err = errors.New("the folder holds no .jsonl file")
	}
	return files, err
}

func unreadable(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		path, err = pathErr.Path, pathErr.Err
	}
	return fmt.Errorf("%s cannot be replayed: %w", path, err)
}

// A line is the text of one JSON value. It is good until the next is read.
type line struct {
	Place
	text []byte
}

// readLines yields the lines that are not blank. An error is the last thing yielded.
func readLines(files []string, stdin io.Reader) iter.Seq2[line, error] {
	return func(yield func(line, error) bool) {
		buffer := bufio.NewReaderSize(nil, 64<<10)
		for _, path := range files {
			from := io.NopCloser(stdin)
			var err error
			if path != stdinPath {
				from, err = os.Open(path)
			}
			if err == nil {
				buffer.Reset(from)
				err = split(path, buffer, func(l line) bool { return yield(l, nil) })
				_ = from.Close() // it was only read
			}
			if err == nil {
				return // the reader has had enough
			} else if !errors.Is(err, io.EOF) {
				yield(line{}, unreadable(path, err))
				return
			}
		}
	}
}

// split returns the error that ends the file, or nil if take ends the reading.
func split(path string, from *bufio.Reader, take func(line) bool) error {
	for number := 1; ; number++ {
		l := line{Place: Place{path, number}}
		text, err := call.ReadLine(from)
		l.text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\uFEFF")))
		// An indented object, as jq prints it, runs to the next brace in the first column.
		if string(l.text) == "{" {
			l.text = []byte("{")
			for closed := false; !closed && err == nil && !startsObject(from); number++ {
				text, err = call.ReadLine(from)
				if closed = bytes.HasPrefix(text, []byte("}")); len(l.text) <= call.MaxPayload {
					l.text = append(l.text, text...)
				}
			}
		}
		if len(l.text) > 0 && !take(l) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func startsObject(from *bufio.Reader) bool {
	next, _ := from.Peek(1) // the next read meets the error again
	return string(next) == "{"
}
