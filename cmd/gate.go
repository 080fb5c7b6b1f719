package cmd

import (
	"cmp"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/viper"

	"intutic-gate/internal/call"
	"intutic-gate/internal/eval"
	"intutic-gate/internal/harness"
	"intutic-gate/internal/place"
)

// A setup is the gate as this process's settings describe it.
type setup struct {
	settings *viper.Viper
	config   eval.Config
	deadline time.Duration
}

// setUp reads the settings. With an error it still returns enough of a setup
// to refuse a call and to record that.
func (a *app) setUp() (*setup, error) {
	s := &setup{deadline: eval.DefaultDeadline, config: eval.Config{Disk: place.LocalDisk(), Getenv: os.Getenv, Environ: os.Environ, Now: time.Now}}
	home, err := homeDir()
	if err != nil {
		return s, call.Fail(call.CodeMisconfigured, "the home folder, which holds the policy, is unknown (%v); set HOME", err)
	}
	config := &s.config
	config.Home, config.StateDir = home, home+"/.intutic/gate"
	if s.settings, err = loadSettings(a.root.PersistentFlags(), home+"/.intutic/config.yaml"); err != nil {
		return s, err
	}
	s.deadline = time.Duration(s.settings.GetInt("deadline-ms")) * time.Millisecond
	executable, _ := os.Executable() // without it, the binary is still known by its name
	config.Executable = filepath.ToSlash(executable)
	config.RepoRoot = absolute(home, s.settings.GetString("repo-root"))
	config.AllowlistPath = absolute(home, s.settings.GetString("allowlist-path"))
	config.SnapshotPath = cmp.Or(absolute(home, os.Getenv("INTUTIC_SNAPSHOT_RULES")), eval.DefaultSnapshotPath(home))
	config.WorkspaceID = s.settings.GetString("workspace-id")
	config.SessionID, config.Harness = s.settings.GetString("session-id"), s.settings.GetString("harness")
	config.Observe = !s.settings.GetBool("enforce")
	config.SkipDestructive = os.Getenv("INTUTIC_GUARD_DISABLE") == "1"
	s.addChaos()
	config.Holds.User = userName
	return s, s.addControlPlane()
}

func (s *setup) gate() *eval.Gate { return eval.New(s.config) }

// budget returns the time for a call that arrived at start.
func (s *setup) budget(start time.Time) eval.Budget {
	return eval.Budget{Start: start, Limit: s.deadline}
}

func homeDir() (string, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		// A harness may start its hooks with an empty environment.
		account, lookupErr := user.Current()
		if lookupErr != nil {
			return "", err
		}
		home = account.HomeDir
	}
	home, err = filepath.Abs(home)
	return filepath.ToSlash(home), err
}

// absolute resolves a path from a setting, and leaves "" as it is.
func absolute(home, path string) string {
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		return place.Join(home, rest)
	}
	if path == "" {
		return ""
	}
	if resolved, err := filepath.Abs(path); err == nil {
		return filepath.ToSlash(resolved)
	}
	return path
}

func workingDir() (string, error) {
	dir, err := os.Getwd()
	return filepath.ToSlash(dir), err
}

func processEnvironment() harness.Environment {
	return harness.Environment{Dir: workingDir, Getenv: os.Getenv}
}

// shellCall returns the call that runs a command line in this process's folder.
func shellCall(line string) (*call.Call, error) {
	dir, err := workingDir()
	if err != nil {
		return nil, call.Fail(call.CodeUnreadable, "the working folder is gone (%v); change to one that exists", err)
	}
	return &call.Call{Tool: "Bash", Input: call.NewObject(call.NewString(line).Named("command")), Dir: dir}, nil
}
