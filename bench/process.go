package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// A workspace is a scratch folder that holds home/, tmp/ and a git project/. Every
// job has its own, so that none pays for another's journal or policy.
type workspace string

func newWorkspace(parent string, files map[string]string) (workspace, error) {
	dir, err := os.MkdirTemp(parent, "job-")
	if err != nil {
		return "", err
	}
	w := workspace(dir)
	for _, name := range []string{"home", "tmp", "project"} {
		err = errors.Join(err, os.Mkdir(w.path(name), 0o700))
	}
	for name, content := range files {
		err = errors.Join(err, os.MkdirAll(filepath.Dir(w.path(name)), 0o700), os.WriteFile(w.path(name), []byte(content), 0o600))
	}
	if err != nil {
		return "", err
	}
	_, err = w.run([]string{"git", "init"}, "", succeeds)
	return w, err
}

func (w workspace) path(name string) string { return filepath.Join(string(w), name) }

// An outcome is how a process ended.
type outcome struct {
	exit           int
	stdout, stderr string
	elapsed        time.Duration
}

func (o outcome) String() string { return fmt.Sprintf("exit %d, %.300q", o.exit, o.stdout+o.stderr) }

// runLimit gives a run two minutes, and a second more for each megabyte of input.
func runLimit(stdin string) time.Duration {
	return 2*time.Minute + time.Duration(len(stdin))*time.Microsecond
}

// run starts a process as a harness would, on pipes, times it to its exit and verifies its answer.
func (w workspace) run(argv []string, stdin string, verify func(outcome) error) (outcome, error) {
	ctx, cancel := context.WithTimeout(context.Background(), runLimit(stdin))
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = w.path("project")
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + w.path("home"), "TMPDIR=" + w.path("tmp")}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	cmd.WaitDelay = time.Second

	start := time.Now()
	err := cmd.Run()
	elapsed := time.Since(start)
	if ctx.Err() != nil {
		return outcome{}, fmt.Errorf("no answer in %s", runLimit(stdin))
	}
	if cmd.ProcessState == nil {
		return outcome{}, err
	}
	o := outcome{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String(), elapsed}
	return o, verify(o)
}
