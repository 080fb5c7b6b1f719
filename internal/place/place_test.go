package place

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func write(t *testing.T, files map[string]string) string {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	for name, text := range files {
		file := filepath.Join(root, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(os.Expand(text, func(string) string { return root })), 0o600))
	}
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func TestInnermostPlaceDecides(t *testing.T) {
	t.Parallel()
	m := Map{Home: "/tmp/h", Project: "/tmp/h/p", TempDir: "/tmp/h/p/scratch"}
	for p, want := range map[string]Kind{
		"/tmp/x": Temp, "/tmp/h/x": Home, "/tmp/h/p": Project, "/tmp/h/project": Home, "/tmp/h/p/scratch/x": Temp, "/tmpx": Elsewhere,
	} {
		if got, _ := m.Of(p); got != want {
			t.Errorf("%s: got %v, want %v", p, got, want)
		}
	}
}

func TestFindProject(t *testing.T) {
	t.Parallel()
	home := write(t, map[string]string{".git/HEAD": "", "repo/.git/HEAD": "", "repo/src/a": "", "plain/a": ""})
	m := Map{Home: home, Disk: LocalDisk()}
	for dir, want := range map[string]string{
		home + "/repo/src": home + "/repo", home + "/plain": home + "/plain", "/var/www/shop": "/var/www/shop",
		home: "", filepath.Dir(home): "", "/": "", "/etc/nginx": "", "/usr": "", "/tmp": "", "/home/other": "",
	} {
		if got := m.FindProject(dir); got != want {
			t.Errorf("%s: got %q, want %q", dir, got, want)
		}
	}
}

func TestWorktreesBelongToTheProject(t *testing.T) {
	t.Parallel()
	home := write(t, map[string]string{
		"main/.git/worktrees/a/gitdir": "$ROOT/a/.git\n", "a/.git": "gitdir: $ROOT/main/.git/worktrees/a\n",
		"main/.git/worktrees/forged/gitdir": "$ROOT/photos/.git\n", "photos/a": "",
	})
	for _, project := range []string{"/main", "/a"} {
		m := Map{Home: home, Project: home + project, Disk: LocalDisk()}
		for dir, want := range map[string]Kind{"/main/x": Project, "/a/x": Project, "/photos/x": Home} {
			if got, _ := m.Of(home + dir); got != want {
				t.Errorf("from %s, %s: got %v, want %v", project, dir, got, want)
			}
		}
	}
}

func TestReadFile(t *testing.T) {
	t.Parallel()
	dir, disk := write(t, map[string]string{"a": "\uFEFFtext"}), LocalDisk().Recording()
	before := disk.Digest()
	if text, err := disk.ReadFile(dir+"/a", 100); text != "text" || err != nil || disk.Digest() == before {
		t.Errorf("got %q, error %v", text, err)
	}
	if _, err := disk.ReadFile(dir+"/a", 4); !errors.Is(err, ErrTooLarge) {
		t.Errorf("past the limit: %v", err)
	}
	if _, err := disk.ReadFile(dir, 4); !errors.Is(err, ErrNotRegular) {
		t.Errorf("a folder: %v", err)
	}
	if _, err := (Disk{}).ReadFile(dir+"/a", 100); !IsMissing(err) {
		t.Errorf("another machine: %v", err)
	}
}
