package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

const gateVariable = "INTUTIC_E2E_GATE"

// buildGate builds the binary on first use, so a run that skips every agent builds nothing.
var buildGate func() (string, error)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "intutic-e2e-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	buildGate = sync.OnceValues(func() (string, error) {
		gate := filepath.Join(dir, "intutic-gate")
		if output, err := exec.Command("go", "build", "-o", gate, "..").CombinedOutput(); err != nil {
			return "", fmt.Errorf("building the gate: %w\n%s", err, output)
		}
		return gate, dependOnSources()
	})
	m.Run()
}

// dependOnSources lists the module's folders. The test cache sees only what this
// process opens, and would otherwise replay a pass after the gate has changed.
func dependOnSources() error {
	return filepath.WalkDir("..", func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		return err
	})
}

// gateBinary returns the absolute path of the gate under test.
func gateBinary(t *testing.T) string {
	t.Helper()
	locate := buildGate
	if given := os.Getenv(gateVariable); given != "" {
		locate = func() (string, error) { return filepath.Abs(given) }
	}
	gate, err := locate()
	if err != nil {
		t.Fatal(err)
	}
	return gate
}
