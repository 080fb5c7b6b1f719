package snapshot

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"unsafe"

	"intutic-gate/internal/pattern"
	"intutic-gate/internal/workflow"
)

const (
	maxFileBytes = 8 << 20
	digestBytes  = 16
)

// A file is a snapshot's text with its headers and records found. Rule lines stay
// in the text and are cut when needed: a table of them costs more to fault in
// than to do without.
type file struct {
	path string
	data []byte
	text string // the same memory as data

	digest, workspace, generated   string
	actualDigest, origin           string
	format, mode                   record
	sso, mcpRegistry, mcpAllowlist record
	// team is in base64. From othersFrom on, the rule lines in text are for other readers.
	team       string
	othersFrom int

	// workflow holds the @rule records that decode, and replaced the ids of their fallback lines.
	workflow []workflow.Sourced
	replaced map[string]bool

	ssoPolicy func() *ssoPolicy
	mcpPolicy func() *MCPPolicy
	actionIDs func() map[string]bool
	compiled  sync.Map // of patternKey to *pattern.Regexp
	kept      atomic.Bool
}

// A record is what follows the tag on the last line that has it.
type record struct {
	value string
	line  int
}

// openRegular opens a file without waiting on a named pipe, and returns its size.
func openRegular(path string) (*os.File, int64, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, 0, err
	}
	info, err := f.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("it is not a regular file")
	}
	if err != nil {
		f.Close()
		return nil, 0, err
	}
	return f, info.Size(), nil
}

func readFile(path string) (*file, error) { return readUpTo(path, maxFileBytes) }

func readUpTo(path string, limit int) (*file, error) {
	f, size, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if size > int64(limit) {
		return nil, fmt.Errorf("it is over the limit of %d MiB", limit>>20)
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(f, data); err != nil {
		return nil, fmt.Errorf("reading it failed: %w", err)
	}
	return parse(path, data), nil
}

// parse takes over data, which must not change afterwards.
func parse(path string, data []byte) *file {
	f := &file{path: path, data: data, text: unsafe.String(unsafe.SliceData(data), len(data)), othersFrom: len(data)}
	f.ssoPolicy, f.mcpPolicy, f.actionIDs = sync.OnceValue(f.decodeSSO), sync.OnceValue(f.decodeMCP), sync.OnceValue(f.findActionIDs)

	// The digest covers the data lines joined by LF. Lines in a row are hashed in
	// one piece, together with the LF before them unless they are the first.
	hash := sha256.New()
	from, to, at, number := 0, 0, 0, 0
	for line := range strings.SplitSeq(f.text, "\n") {
		number++
		if line == "" || line[0] == '#' {
			f.readHeader(line)
		} else {
			if to == 0 {
				from = at
			} else if at != to+1 {
				hash.Write(data[from:to])
				from = at - 1
			}
			if to = at + len(line); line[0] == '@' {
				f.readRecord(line, number, at)
			}
		}
		at += len(line) + 1
	}
	hash.Write(data[from:to])
	f.actualDigest = hex.EncodeToString(hash.Sum(nil)[:digestBytes])
	return f
}

func (f *file) readHeader(line string) {
	name, value, ok := strings.Cut(line, " ")
	switch {
	case !ok:
	case name == "#digest":
		f.digest = trim(value)
	case name == "#workspace":
		f.workspace = trim(value)
	case name == "#generated":
		f.generated = trim(value)
	case name == "#origin":
		f.origin = trim(value)
	}
}

func (f *file) readRecord(line string, number, at int) {
	if tag, value, ok := strings.Cut(line, "\t"); ok {
		if r := f.recordFor(tag); r != nil {
			*r = record{value: value, line: number}
		} else if tag == ruleTag && at < f.othersFrom {
			f.readRule(value, number)
		} else if tag == teamTag {
			f.readTeam(value, at)
		}
	}
}

func (f *file) recordFor(tag string) *record {
	switch tag {
	case "@format":
		return &f.format
	case "@intervention_mode":
		return &f.mode
	case "@sso_groups":
		return &f.sso
	case "@mcp_registry":
		return &f.mcpRegistry
	case "@mcp_allowlist":
		return &f.mcpAllowlist
	}
	return nil
}

// verify returns why the file cannot be trusted, naming the likely accident.
func (f *file) verify(workspace string) error {
	switch {
	case f.digest == f.actualDigest && (workspace == "" || f.workspace == "" || workspace == f.workspace):
		return nil
	case f.digest == f.actualDigest:
		return fmt.Errorf("it is for workspace %.80q, but workspace-id is %.80q", f.workspace, workspace)
	case f.text == "":
		return errors.New("it is empty")
	case strings.HasPrefix(f.text, "\xff\xfe"), strings.HasPrefix(f.text, "\xfe\xff"):
		return errors.New("it was saved as UTF-16, and must be UTF-8")
	case strings.HasPrefix(f.text, "\uFEFF"):
		return errors.New("it was saved with a byte order mark (BOM), and must have none")
	case strings.Contains(f.text, "\r\n"):
		return errors.New("it was saved with CRLF line ends, and must have LF")
	case f.digest == "":
		return errors.New("it has no #digest line")
	}
	return errors.New("its lines do not match its #digest, so it was edited, cut short or stripped of trailing spaces")
}

// place names a line for people.
func (f *file) place(line int) string { return f.path + ":" + strconv.Itoa(line) }

func trim(text string) string { return strings.TrimFunc(text, pattern.IsSpace) }
