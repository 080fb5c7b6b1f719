package snapshot

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"intutic-gate/internal/atomicfile"
	"intutic-gate/internal/place"
)

// A kept copy is this line, which a reader takes for a comment, and then the file.
const (
	keptHeader = "#intutic-gate-kept 1\n"
	keptPrefix = "kept-snapshot-"
)

var errGone = errors.New("it is gone, though it has been in force here")

func keptPath(src Source) string {
	sum := sha256.Sum256([]byte(src.Workspace))
	return filepath.Join(src.KeepDir, keptPrefix+hex.EncodeToString(sum[:digestBytes])+".rules")
}

func readKept(src Source) (*file, error) {
	if src.KeepDir == "" {
		return nil, fs.ErrNotExist
	}
	f, err := readUpTo(keptPath(src), maxFileBytes+len(keptHeader))
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(f.text, keptHeader) {
		return nil, errors.New("it is not in a format that this version reads")
	}
	if err := f.verify(src.Workspace); err != nil {
		return nil, err
	}
	return f, nil
}

// Keep stores a snapshot that verified, to stand in for it when it no longer does.
// It writes only if the kept copy differs.
func (s *Snapshot) Keep() error {
	if s.source.KeepDir == "" || s.inForce == nil || s.unverified() || s.inForce.kept.Load() {
		return nil
	}
	if path := keptPath(s.source); !isKept(path, s.inForce.data) {
		if err := atomicfile.Write(path, []byte(keptHeader+s.inForce.text), atomicfile.Private); err != nil {
			return fmt.Errorf("keeping a copy of the policy snapshot: %w", err)
		}
	}
	s.inForce.kept.Store(true)
	return nil
}

// isKept compares every byte, so that a damaged copy is replaced, through a small buffer.
func isKept(path string, data []byte) bool {
	f, size, err := openRegular(path)
	if err != nil {
		return false
	}
	defer f.Close()
	buffer := make([]byte, max(len(keptHeader), min(len(data), 16<<10)))
	readsAs := func(want []byte) bool {
		for len(want) > 0 {
			n, err := io.ReadFull(f, buffer[:min(len(want), len(buffer))])
			if err != nil || !bytes.Equal(buffer[:n], want[:n]) {
				return false
			}
			want = want[n:]
		}
		return true
	}
	return size == int64(len(keptHeader)+len(data)) && readsAs([]byte(keptHeader)) && readsAs(data)
}

// Forget removes the kept copies of every workspace, and nothing else, from keepDir.
func Forget(keepDir string) error {
	entries, err := os.ReadDir(keepDir)
	if place.IsMissing(err) {
		return nil
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), keptPrefix) {
			err = errors.Join(err, os.Remove(filepath.Join(keepDir, entry.Name())))
		}
	}
	return err
}
