//go:build unix

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"testing"
)

func TestWriteKeepsLinksAndModesButNeverLeavesStateOpen(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	file, link := dir+"/new/file", dir+"/link"
	if err := errors.Join(Write(file, []byte("first"), 0o640), os.Symlink(file, link)); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct{ given, want fs.FileMode }{{0o644, 0o640}, {Private, Private}} {
		if err := Write(link, []byte(step.given.String()), step.given); err != nil {
			t.Fatal(err)
		}
		text, _ := os.ReadFile(file)
		if info, _ := os.Stat(file); string(text) != step.given.String() || info.Mode() != step.want {
			t.Errorf("got %q with mode %v, want mode %v", text, info.Mode(), step.want)
		}
	}
	if err := Write(dir+"/new", nil, Private); err == nil {
		t.Error("a folder was replaced")
	}
	if left, _ := os.ReadDir(dir); len(left) != 2 {
		t.Errorf("a temporary file was left: %v", left)
	}
}
