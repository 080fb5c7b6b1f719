//go:build unix

package snapshot

import (
	"path/filepath"
	"syscall"
	"testing"
)

func TestANamedPipeIsUnverifiedWithoutWaiting(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(path, 0o600))
	if got := Load(Source{Path: path}).State(); got != Invalid {
		t.Errorf("got %s", got)
	}
}
