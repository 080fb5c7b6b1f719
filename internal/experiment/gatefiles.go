package experiment

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"intutic-gate/internal/place"
	"intutic-gate/internal/policy"
)

// gateFiles are what puts the gate in force in the project, committed or not.
// They are read once, so that every repetition gets the same.
type gateFiles struct {
	// paths are the files and folders that were looked for.
	paths []string
	files []gateFile
	// top is the outermost folder that has one: the project, or one above it.
	top string
	// binary is copied, since an agent could rewrite the real one through a link.
	binary []byte
	// snapshot is nil where there is none.
	snapshot []byte

	sources policy.Sources
	trusted []policy.Loosening
}

type gateFile struct {
	path string
	data []byte
	mode fs.FileMode
}

func readGateFiles(r *Runner, project string) (*gateFiles, error) {
	g := &gateFiles{top: project, paths: r.HookFiles(project), sources: r.Policy}
	current, err := g.policyAt(project)
	if err != nil {
		return nil, err
	}
	g.trusted = slices.DeleteFunc(current.Loosenings(), func(l policy.Loosening) bool { return !l.Trusted })
	for dir := range place.Upward(project) {
		// The gate reads the home's own, where the credentials are too.
		if dir == place.LocalDisk().Real(r.Policy.Home) {
			continue
		}
		for _, name := range []string{"policy.yaml", "policy.yml", "sops", "image-allowlist.json"} {
			path := filepath.Join(dir, ".intutic", name)
			if g.paths = append(g.paths, path); place.LocalDisk().Exists(path) {
				g.top = dir
			}
		}
	}
	for _, path := range g.paths {
		if err := g.read(path); err != nil {
			return nil, fmt.Errorf("reading the project's policy and hooks: %w", err)
		}
	}
	if g.snapshot, err = os.ReadFile(r.SnapshotPath); err != nil && !place.IsMissing(err) {
		return nil, fmt.Errorf("%w; run `intutic-gate policy sync`", err)
	}
	g.binary, err = os.ReadFile(r.Executable)
	return g, err
}

func (g *gateFiles) policyAt(project string) (*policy.Policy, error) {
	sources := g.sources
	sources.Project, sources.Dirs = project, nil
	return new(policy.Loader).Load(sources)
}

// read follows links, whose targets a clone may lack. The system ends a loop of them.
func (g *gateFiles) read(path string) error {
	info, err := os.Stat(path)
	switch {
	case place.IsMissing(err):
		return nil
	case err != nil:
		return err
	case info.Mode().IsRegular():
		data, err := os.ReadFile(path)
		g.files = append(g.files, gateFile{path, data, info.Mode().Perm()})
		return err
	}
	for _, name := range place.LocalDisk().Names(path) {
		// A folder of SOPs may be a checkout, whose .git would bring a remote.
		if !strings.HasPrefix(name, ".") && err == nil {
			err = g.read(filepath.Join(path, name))
		}
	}
	return err
}

// relative returns where a path of the user's lies in a workspace's work folder.
func (g *gateFiles) relative(path string) string {
	return filepath.Join(".", strings.TrimPrefix(path, filepath.Dir(g.top)))
}

func (g *gateFiles) copyTo(w *workspace) error {
	if err := errors.Join(os.Mkdir(w.bin, 0o700), os.WriteFile(w.bin+"/intutic-gate", g.binary, 0o700)); err != nil {
		return err
	}
	if g.snapshot != nil {
		file := w.dir + "/policy-snapshot.rules"
		w.variables = append(w.variables, "INTUTIC_SNAPSHOT_RULES="+file)
		if err := os.WriteFile(file, g.snapshot, 0o600); err != nil {
			return err
		}
	}
	work, err := os.OpenRoot(w.work)
	if err != nil {
		return err
	}
	defer work.Close()
	// An agent that commits all it finds should not find these.
	var excluded strings.Builder
	for _, f := range g.files {
		if err := replace(work, g.relative(f.path), f); err != nil {
			return err
		}
		if name, inClone := strings.CutPrefix(filepath.Join(w.work, g.relative(f.path)), w.clone+"/"); inClone {
			excluded.WriteString("/" + name + "\n")
		}
	}
	info := w.clone + "/.git/info"
	return errors.Join(os.MkdirAll(info, 0o777), os.WriteFile(info+"/exclude", []byte(excluded.String()), 0o666))
}

// replace writes a file under root. A committed link on the way that leads
// nowhere, or out of root and perhaps into the user's tree, gives way to it.
func replace(root *os.Root, name string, f gateFile) error {
	step := ""
	for part := range strings.SplitSeq(name, "/") {
		step = filepath.Join(step, part)
		if _, err := root.Stat(step); err != nil {
			_ = root.Remove(step) // most often there is nothing yet
		}
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	return root.WriteFile(name, f.data, f.mode)
}

// lendTrust has the copies of trusted entries count, and returns the function that undoes that.
func (g *gateFiles) lendTrust(w *workspace) (undo func() error, err error) {
	if len(g.trusted) == 0 {
		return nil, nil
	}
	copied, err := g.policyAt(w.clone)
	if err != nil {
		return nil, err
	}
	// Trust replaces the entries of all its policy's files, and one may lie above the workspace.
	others := slices.DeleteFunc(copied.Loosenings(), func(l policy.Loosening) bool { return !l.Trusted })
	lent := slices.Clone(others)
	for _, l := range g.trusted {
		l.File = filepath.Join(w.work, g.relative(l.File))
		lent = append(lent, l)
	}
	return func() error { return copied.Trust(others) }, copied.Trust(lent)
}
