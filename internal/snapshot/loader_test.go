package snapshot

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestALoaderSeesEveryChange(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	src, loader := Source{Path: filepath.Join(dir, "rules"), KeepDir: dir}, new(Loader)
	write := func(id string, age time.Duration) {
		t.Helper()
		line, at := id+"\tblock\t-\tcommand\tNo\t ls ", time.Now().Add(-age)
		text := fmt.Appendf(nil, "#digest %.16x\n%s\n", sha256.Sum256([]byte(line)), line)
		if err := errors.Join(os.WriteFile(src.Path, text, 0o600), os.Chtimes(src.Path, at, at)); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(id string, state State) {
		t.Helper()
		for range 3 {
			if s := loader.Load(src); s.Keep() != nil || s.Rules()[0].ID != id || s.State() != state {
				t.Fatalf("got %v, %s; want %s, %s", s.Rules(), s.State(), id, state)
			}
		}
	}
	write("a", 2*time.Hour)
	expect("a", OK)
	if first := loader.Load(src); first.inForce != loader.Load(src).inForce {
		t.Error("an unchanged file was read again")
	}
	write("b", time.Hour)
	expect("b", OK)
	if err := os.Remove(src.Path); err != nil {
		t.Fatal(err)
	}
	expect("b", Invalid)
	write("c", 0)
	expect("c", OK)
}
