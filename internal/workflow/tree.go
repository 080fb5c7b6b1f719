package workflow

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A tree is a project's files on this machine. Those that git ignores are no
// part of it. Without git, or a repository, their names decide.
type tree struct{ root string }

// git runs one of git's read-only commands, which start no program that the repository names.
func (t tree) git(ctx context.Context, stdin string, args ...string) (paths []string, err error) {
	command := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=false", "--git-dir=.git"}, args...)...)
	command.Dir, command.Stdin, command.WaitDelay = t.root, strings.NewReader(stdin), 100*time.Millisecond
	out, err := command.Output()
	for path := range bytes.FieldsFuncSeq(out, func(r rune) bool { return r == 0 }) {
		paths = append(paths, string(path))
	}
	return paths, err
}

// firstSource returns the first of the paths that git does not ignore, or "".
func (t tree) firstSource(ctx context.Context, paths []string) string {
	var asked strings.Builder
	for _, path := range paths {
		asked.WriteString("./" + path + "\x00./" + path + "/\x00") // what is gone may have been a folder
	}
	ignored, _ := t.git(ctx, asked.String(), "check-ignore", "-z", "--stdin") // if it fails, none is ignored
	for _, path := range paths {
		_, err := os.Lstat(filepath.Join(t.root, path))
		if !slices.Contains(ignored, "./"+path) && (err == nil || !slices.Contains(ignored, "./"+path+"/")) {
			return path
		}
	}
	return ""
}

// changedSince returns a file that was written or deleted between two times, or
// "" if it finds none before ctx ends. A file from the future says nothing.
func (t tree) changedSince(ctx context.Context, since, now time.Time) string {
	const clockSlack = time.Minute
	isNew := func(info fs.FileInfo) bool {
		return info.ModTime().After(since) && info.ModTime().Before(now.Add(clockSlack))
	}
	listed, err := t.git(ctx, "", "ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return t.walk(ctx, isNew)
	}
	for _, entry := range listed {
		const untracked, sparse = "?", "S"
		tag, path, _ := strings.Cut(entry, " ")
		if ctx.Err() != nil {
			break
		}
		if tag == sparse || tag == untracked && isGenerated(path) {
			continue
		}
		info, err := os.Lstat(filepath.Join(t.root, path))
		if err == nil && !info.IsDir() && isNew(info) || err != nil && t.folderFits(path, isNew) {
			return path
		}
	}
	return ""
}

// folderFits asks about the nearest folder that is left above a file that is gone.
func (t tree) folderFits(path string, fits func(fs.FileInfo) bool) bool {
	for path != "." {
		path = filepath.Dir(path)
		if info, err := os.Lstat(filepath.Join(t.root, path)); err == nil {
			return fits(info)
		}
	}
	return false
}

func (t tree) walk(ctx context.Context, fits func(fs.FileInfo) bool) (found string) {
	_ = fs.WalkDir(os.DirFS(t.root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case ctx.Err() != nil:
			return fs.SkipAll
		case err != nil || path == ".":
		case entry.IsDir() && (isGenerated(path) || strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		case entry.Type().IsRegular() && !isGenerated(path):
			if info, err := entry.Info(); err == nil && fits(info) {
				found = path
				return fs.SkipAll
			}
		}
		return nil
	})
	return found
}
