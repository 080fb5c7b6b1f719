package place

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestAMountHoldsOneFolderAndNothingElse(t *testing.T) {
	t.Parallel()
	outside := LocalDisk().Real(filepath.ToSlash(t.TempDir()))
	repo := outside + "/repo"
	if err := errors.Join(
		os.MkdirAll(repo+"/k8s", 0o700), os.WriteFile(repo+"/k8s/app.yaml", []byte("app"), 0o600), os.WriteFile(outside+"/secret", []byte("secret"), 0o600),
		os.Symlink("k8s", repo+"/deploy"), os.Symlink("..", repo+"/up"), os.Symlink(outside+"/secret", repo+"/leak"), os.Symlink(repo, outside+"/alias"),
	); err != nil {
		t.Fatal(err)
	}
	recorder := Disk{}.Recording()
	before, disk := recorder.Digest(), recorder.Mounting(outside+"/alias", "/workspace")

	for _, p := range []string{"/workspace/k8s/app.yaml", "/workspace/deploy/app.yaml", "/workspace/x/../k8s/app.yaml"} {
		if text, err := disk.ReadFile(p, 100); text != "app" || disk.Real(p) != "/workspace/k8s/app.yaml" {
			t.Errorf("%s reads as %q (%v), and really is %s", p, text, err, disk.Real(p))
		}
	}
	for _, p := range []string{
		"/", "", "k8s/app.yaml", outside + "/secret", repo + "/k8s/app.yaml", "/workspace/../secret", "/workspace/up/secret",
		"/workspace/leak", "/workspace/up", "/workspace/up/new", "/workspacek8s/app.yaml", `/workspace/..\secret`,
	} {
		if _, err := disk.Unrecorded().ReadFile(p, 100); !IsMissing(err) || disk.Exists(p) || disk.IsLink(p) || disk.Names(p) != nil || disk.OnHost(p) != "" || disk.Real(p) != p {
			t.Errorf("%q can be reached (%v)", p, err)
		}
	}
	if got := disk.OnHost("/workspace/k8s"); got != repo+"/k8s" {
		t.Errorf("on the host, the folder is %q", got)
	}
	if got := disk.Glob("/workspace/k8s/*.yaml"); !slices.Equal(got, []string{"/workspace/k8s/app.yaml"}) {
		t.Errorf("the pattern selects %q", got)
	}
	if _, err := disk.ReadFile("/workspace/none", 100); !IsMissing(err) || strings.Contains(err.Error(), outside) {
		t.Errorf("a missing file gives %v", err)
	}
	if recorder.Digest() == before {
		t.Error("what was read through the mount is not recorded")
	}
}

func TestAMirrorMapsFoldersOfThisMachine(t *testing.T) {
	t.Parallel()
	m := Map{Mirror: Mirror{Host: "/home/dev/src/app", Of: "/workspace/app"}}
	for dir, want := range map[string]string{"": "", "/home/dev/src/app": "/workspace/app", "/home/dev/src/app/db": "/workspace/app/db", "/home/dev/src": "/workspace"} {
		if got, same := m.FromHost(dir), new(Map).FromHost(dir); got != want || same != dir {
			t.Errorf("%q is %q, want %q; with no mirror it is %q", dir, got, want, same)
		}
	}
}
