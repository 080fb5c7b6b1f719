package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestImportsRunOneWay(t *testing.T) {
	t.Parallel()
	rows := map[string]int{}
	for row, cells := range regexp.MustCompile("(?m)^\\| (`[a-z`, ]+`) \\|").FindAllStringSubmatch(readText(t, "docs/architecture.md"), -1) {
		for name := range strings.SplitSeq(cells[1], ", ") {
			rows[strings.Trim(name, "`")] = row + 1
		}
	}
	err := fs.WalkDir(os.DirFS("internal"), ".", func(file string, _ fs.DirEntry, err error) error {
		// Test support lives in packages with "test" in their names.
		if err != nil || !strings.HasSuffix(file, ".go") || regexp.MustCompile(`_test\.go$|test(tool)?/`).MatchString(file) {
			return err
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), "internal/"+file, nil, parser.ImportsOnly)
		own, _, _ := strings.Cut(file, "/")
		if rows[own] == 0 {
			t.Errorf("docs/architecture.md has no row for %s", own)
		}
		for _, spec := range parsed.Imports {
			imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "intutic-gate/internal/")
			if imported, _, _ = strings.Cut(imported, "/"); ours && imported != own && rows[imported] >= rows[own] || strings.Contains(spec.Path.Value, "spf13/") {
				t.Errorf("%s imports %s, which is not above it in docs/architecture.md", file, spec.Path.Value)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
