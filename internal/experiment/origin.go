package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"intutic-gate/internal/place"
)

// An origin is the user's repository. It is only ever read.
type origin struct {
	root string
	// commit is fixed at the start, so that every repetition gets the same. branch is "" for a detached HEAD.
	commit, branch string
	// environ has nothing left in it that leads git or an agent back here.
	environ []string
}

func findOrigin(ctx context.Context, dir string, environ []string) (*origin, error) {
	o := &origin{environ: environ}
	local, err := o.git(ctx, dir, "rev-parse", "--local-env-vars")
	if err != nil {
		return nil, fmt.Errorf("an experiment needs git: %w", err)
	}
	// These two carry settings, such as a CI job's safe.directory, and no place.
	dropped := slices.DeleteFunc(strings.Fields(local), func(name string) bool { return name == "GIT_CONFIG_COUNT" || name == "GIT_CONFIG_PARAMETERS" })
	dropped = append(dropped, "PWD", "OLDPWD", "CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR")
	o.environ = slices.DeleteFunc(slices.Clone(environ), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(dropped, name)
	})
	if o.root, err = o.git(ctx, dir, "rev-parse", "--show-toplevel"); err != nil {
		return nil, fmt.Errorf("each repetition is a clone, so run this in a git repository (%w)", err)
	}
	if o.commit, err = o.git(ctx, o.root, "rev-parse", "--verify", "HEAD"); err != nil {
		return nil, fmt.Errorf("%s has no commit to clone; commit the agent's starting point", o.root)
	}
	o.branch, _ = o.git(ctx, o.root, "symbolic-ref", "--quiet", "--short", "HEAD") // it fails where HEAD is detached
	return o, nil
}

func (o *origin) git(ctx context.Context, dir string, args ...string) (string, error) {
	// With its optional locks, even git status writes the index.
	cmd := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks", "-C", dir}, args...)...)
	cmd.Env, cmd.WaitDelay = o.environ, 5*time.Second
	output, err := cmd.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		err = fmt.Errorf("git %s: %s", args[0], cmp.Or(strings.TrimSpace(string(exit.Stderr)), exit.String()))
	}
	return strings.TrimSuffix(string(output), "\n"), err
}

// changes names the first few uncommitted files that are not at or under the excepted paths.
func (o *origin) changes(ctx context.Context, excepted []string) (string, error) {
	const mostNamed = 3
	status, err := o.git(ctx, o.root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
	for _, path := range excepted {
		excepted = append(excepted, place.LocalDisk().Real(path))
	}
	var names []string
	for entry := range strings.FieldsFuncSeq(status, func(r rune) bool { return r == 0 }) {
		name := entry[len("XY "):]
		if !slices.ContainsFunc(excepted, func(path string) bool { return place.Within(filepath.Join(o.root, name), path) }) {
			names = append(names, name)
		}
	}
	if len(names) > mostNamed {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:mostNamed], ", "), len(names)-mostNamed), err
	}
	return strings.Join(names, ", "), err
}

// cloneTo makes a copy that shares no file with the origin, and has no remote.
func (o *origin) cloneTo(ctx context.Context, clone string) error {
	checkout := []string{"checkout", "--quiet", "--force", "--detach", o.commit}
	if o.branch != "" {
		checkout = []string{"checkout", "--quiet", "--force", "-B", o.branch, o.commit}
	}
	if _, err := o.git(ctx, o.root, "clone", "--quiet", "--no-checkout", "--no-hardlinks", "--dissociate", "--origin", "origin", "--", o.root, clone); err != nil {
		return err
	}
	// The checkout comes first, since Git LFS takes its files from the remote.
	steps := [][]string{checkout, {"remote", "remove", "origin"}}
	for _, key := range []string{"user.name", "user.email"} {
		if value, err := o.git(ctx, o.root, "config", "--get", key); err == nil {
			steps = append(steps, []string{"config", "--", key, value})
		}
	}
	for _, step := range steps {
		if _, err := o.git(ctx, clone, step...); err != nil {
			return err
		}
	}
	return o.cloneSubmodules(ctx, clone)
}

// cloneSubmodules copies those that the user has checked out, and fetches none.
func (o *origin) cloneSubmodules(ctx context.Context, clone string) error {
	if !place.LocalDisk().Exists(clone + "/.gitmodules") {
		return nil
	}
	index, err := o.git(ctx, clone, "ls-files", "--stage", "-z")
	for entry := range strings.SplitSeq(index, "\x00") {
		// A submodule's entry is "160000 COMMIT 0\tPATH".
		link, path, _ := strings.Cut(entry, " 0\t")
		commit, isSubmodule := strings.CutPrefix(link, "160000 ")
		if err == nil && isSubmodule && place.LocalDisk().Exists(filepath.Join(o.root, path, ".git")) {
			submodule := origin{root: filepath.Join(o.root, path), commit: commit, environ: o.environ}
			err = submodule.cloneTo(ctx, filepath.Join(clone, path))
		}
	}
	return err
}
