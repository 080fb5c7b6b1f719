package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"intutic-gate/internal/controlplane/controlplanetest"
	"intutic-gate/internal/session/sessiontest"
	"intutic-gate/internal/testtool"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"intutic-gate": main})
}

// TestScript runs the manual in testdata/script. Each script has a home of its
// own in $WORK/home, and a repository in $WORK/project to work in.
func TestScript(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup:               setUpScript,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": expectStatus, "capture": captureOutput, "needs": needPrograms,
			"controlplane": controlplanetest.ScriptCommand(), "anthropic": sessiontest.ScriptCommand(),
		},
	})
}

func setUpScript(env *testscript.Env) error {
	home, project := filepath.Join(env.WorkDir, "home"), filepath.Join(env.WorkDir, "project")
	env.Setenv("HOME", home)
	env.Setenv("DOCKER_CONFIG", os.Getenv("DOCKER_CONFIG"))
	env.Cd, env.Values[testKey{}] = project, env.T()
	return errors.Join(os.MkdirAll(home, 0o700), os.MkdirAll(filepath.Join(project, ".git"), 0o700))
}

type testKey struct{}

// needPrograms is "needs PROGRAM…": the script is skipped where one is missing.
func needPrograms(ts *testscript.TestScript, _ bool, programs []string) {
	for _, program := range programs {
		testtool.Require(ts.Value(testKey{}).(testing.TB), program)
	}
}

// expectStatus is "status N PROGRAM ARG…": exec, for one exact exit status.
func expectStatus(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, exited := errors.AsType[*exec.ExitError](err)
		if !exited {
			ts.Fatalf("%v", err)
		}
		got = exit.ExitCode()
	}
	if got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
}
