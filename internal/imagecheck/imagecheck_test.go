package imagecheck

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"intutic-gate/internal/builtin"
	"intutic-gate/internal/call"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/place"
	"intutic-gate/internal/testtool"
)

// spell writes out the short names that the tests use for references.
func spell(text string) string {
	good, other := "sha256:"+strings.Repeat("a", 64), "sha256:"+strings.Repeat("b", 64)
	return strings.NewReplacer("APPROVED", "reg.example.com/shop/api@"+good, "GOODSUM", good, "OTHERSUM", other, "APIVersions", "APIVersions", "API", "reg.example.com/shop/api").Replace(text)
}

const testAllowlist = `{
  "registries_allowed": ["reg.example.com/shop", "docker.io/library/"],
  "images": {
    "API": {"approved_digests": ["GOODSUM"]},
    "reg.example.com/shop/built": {"any_digest": true},
    "redis": {"approved_digests": ["GOODSUM"]}
  },
  "approved_sources": [
    "https://example.com/releases/v1.2.3/app.yaml", "https://example.com/latest/app.yaml", "acme/db@1.2.3",
    "oci://reg.example.com/charts/db@1.2.3", "https://git.example.com/acme/base//app?ref=v1.2.3"
  ]
}`

// A project is a scratch repository in a scratch home.
type project struct {
	*testing.T
	home, dir string
	env       map[string]string
}

func newProject(t *testing.T) *project {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	p := &project{t, home, home + "/project", map[string]string{"HOME": home, "PATH": os.Getenv("PATH"), "DOCKER_CONFIG": os.Getenv("DOCKER_CONFIG")}}
	p.write(".git/HEAD", "")
	p.write(AllowlistName, testAllowlist)
	return p
}

func (p *project) write(name, text string) {
	p.Helper()
	file := filepath.Join(p.dir, name)
	p.must(errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(spell(text)), 0o700)))
}

func (p *project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func pod(image string) string {
	return "apiVersion: v1\nkind: Pod\nmetadata: {name: app}\nspec:\n  containers:\n  - name: app\n    image: " + image + "\n"
}

func (p *project) checker() *Checker {
	disk := place.LocalDisk().Recording()
	return &Checker{
		Disk: disk, Places: &place.Map{Home: p.home, Project: p.dir, Disk: disk}, Dir: p.dir,
		Getenv: func(name string) string { return p.env[name] },
		Environ: func() (pairs []string) {
			for name, value := range p.env {
				pairs = append(pairs, name+"="+value)
			}
			return pairs
		},
	}
}

const allowed = "allowed"

// answer returns the reason for refusing a line, or allowed.
func (p *project) answer(ctx context.Context, c *Checker, line string) string {
	p.Helper()
	var err error
	c.Analysis, err = effects.Analyse(call.Request{Commands: []call.Command{{Line: spell(line), Syntax: call.Shell}}}, effects.Options{
		Places: c.Places, Dir: c.Dir, Getenv: c.Getenv, Secrets: builtin.Secrets{Disk: c.Disk, Environ: c.Environ},
	})
	p.must(err)
	var problems []Problem
	for _, deploy := range Deploys(c.Analysis) {
		problems = append(problems, c.Check(ctx, deploy)...)
	}
	if len(problems) == 0 {
		return allowed
	}
	_, reason := Reason(problems)
	return reason
}

// expect checks that the answer holds each part of want, between its "…".
func (p *project) expect(line, want string) {
	p.Helper()
	p.compare(line, p.answer(p.Context(), p.checker(), line), want)
}

func (p *project) compare(line, got, want string) {
	p.Helper()
	for part := range strings.SplitSeq(spell(want), " … ") {
		if !strings.Contains(got, part) || (want == allowed) != (got == allowed) {
			p.Errorf("%s\n\t got %s\n\twant %s", line, got, want)
			return
		}
	}
}

// TestCommands runs testdata/*.txtar. Each holds a project's files, after its
// cases: "want: TEXT" stands over the commands that must give it, in which ⏎ is a
// line break, and "needs: PROGRAM" names a renderer.
func TestCommands(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(files) == 0 {
		t.Fatal("no cases", err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			archive, err := txtar.ParseFile(file)
			p.must(err)
			for _, f := range archive.Files {
				text := string(f.Data)
				if image, short := strings.CutPrefix(text, "POD "); short {
					text = pod(strings.TrimSpace(image))
				}
				p.write(f.Name, text)
			}
			want := ""
			for line := range strings.SplitSeq(string(archive.Comment), "\n") {
				switch key, value, _ := strings.Cut(line, ": "); {
				case line == "" || line[0] == '#':
				case key == "needs":
					testtool.Require(t, value)
				case key == "remove":
					p.must(os.Remove(filepath.Join(p.dir, value)))
				case key == "want":
					want = value
				default:
					p.expect(strings.ReplaceAll(line, "⏎", "\n"), cmp.Or(want, "a want line"))
				}
			}
		})
	}
}
