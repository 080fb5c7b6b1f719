package builtin

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"intutic-gate/internal/call"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/place"
)

const allowed = ""

// A world is a home with a project in it.
type world struct {
	home, project string
	disk          place.Disk
	environ       []string
}

// unseen is a machine with no files: only the text of a call decides.
var unseen = world{home: "/home/dev", project: "/home/dev/project"}

// newWorld writes files, named from the project, into a scratch home. A content
// that starts with "->" makes a link, and a name that ends in "/" a folder.
func newWorld(t *testing.T, files map[string]string) world {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	w := world{home: home, project: home + "/project", disk: place.LocalDisk()}
	must(t, os.MkdirAll(w.project+"/.git", 0o700))
	for name, content := range files {
		file := filepath.Join(w.project, name)
		must(t, os.MkdirAll(filepath.Dir(file), 0o700))
		switch target, isLink := strings.CutPrefix(content, "->"); {
		case isLink:
			must(t, os.Symlink(target, file))
		case strings.HasSuffix(name, "/"):
			must(t, os.MkdirAll(file, 0o700))
		default:
			must(t, os.WriteFile(file, []byte(content), 0o600))
		}
	}
	return w
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (w world) findings(c *call.Call) ([]call.Finding, error) {
	c.Dir = w.project
	request, err := call.ReadRequest(c, nil)
	if err != nil {
		return nil, err
	}
	places := &place.Map{Home: w.home, Project: w.project, Disk: w.disk}
	analysis, err := effects.Analyse(request, effects.Options{
		Places: places, Dir: c.Dir, Getenv: func(string) string { return "" },
		Secrets: Secrets{Disk: w.disk, Home: w.home, Environ: func() []string { return w.environ }},
	})
	return Check(Subject{Call: c, Analysis: analysis, Places: places, GateFiles: []string{w.home + "/tools/gate"}}), err
}

// newCall makes a Bash call of a command line, and any other of "TOOL {JSON}".
func newCall(text string) *call.Call {
	if tool, input, _ := strings.Cut(text, " "); strings.HasPrefix(input, `{"`) {
		if value, err := call.Parse([]byte(input)); err == nil {
			return &call.Call{Tool: tool, Input: value}
		}
	}
	return &call.Call{Tool: "Bash", Input: call.NewObject(call.NewString(text).Named("command"))}
}

// rules returns the ids of the rules that refuse a call.
func (w world) rules(text string) ([]string, error) {
	findings, err := w.findings(newCall(text))
	var ids []string
	for _, f := range findings {
		ids = append(ids, f.RuleID)
	}
	return ids, err
}

// expect checks calls against the id, or id prefix, of a rule that must refuse them.
func (w world) expect(t *testing.T, want string, calls ...string) {
	t.Helper()
	for _, text := range calls {
		ids, err := w.rules(text)
		refused := slices.ContainsFunc(ids, func(id string) bool { return strings.HasPrefix(id, want) })
		if err != nil || refused == (want == allowed) {
			t.Errorf("%s\n\tgot %q, error %v; want %q", text, ids, err, want)
		}
	}
}

// TestCases runs testdata/*.txt. A line "= RULE" or "= allowed" says what is
// expected of the calls below it. Each call is one line, with ⏎ for a line break.
func TestCases(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob("testdata/*.txt")
	if must(t, err); len(files) == 0 {
		t.Fatal("no cases")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			for want, calls := range readCases(t, file) {
				unseen.expect(t, want, calls...)
			}
		})
	}
}

func readCases(t *testing.T, file string) map[string][]string {
	t.Helper()
	text, err := os.ReadFile(file)
	must(t, err)
	cases, want := map[string][]string{}, ""
	for line := range strings.Lines(string(text)) {
		line = strings.TrimRight(line, "\r\n")
		if rule, isHeading := strings.CutPrefix(line, "= "); isHeading {
			want = strings.TrimPrefix(rule, "allowed")
		} else if line != "" && !strings.HasPrefix(line, "# ") {
			cases[want] = append(cases[want], strings.ReplaceAll(line, "⏎", "\n"))
		}
	}
	return cases
}

func TestCatalogExamplesLieOnEitherSideOfTheirRule(t *testing.T) {
	t.Parallel()
	for _, rule := range Rules() {
		if rule.Refuses != "" {
			unseen.expect(t, rule.ID, rule.Refuses)
		}
		if rule.Allows != "" {
			unseen.expect(t, allowed, rule.Allows)
		}
	}
}
