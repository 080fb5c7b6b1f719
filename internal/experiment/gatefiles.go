package experiment

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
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
	// binary is copied, since an agent could rewrite the real one through a link.
	binary []byte
	// snapshot is nil where there is none.
	snapshot []byte
}

type gateFile struct {
	path string
	data []byte
	mode fs.FileMode
}

func readGateFiles(r *Runner, project string) (*gateFiles, error) {
	g := &gateFiles{paths: r.HookFiles(project)}
	sources := r.Policy
	sources.Project, sources.Dirs = project, nil
	_, err := new(policy.Loader).Load(sources)
	if err != nil {
		return nil, err // it would refuse every call
	}
	for dir := range place.Upward(project) {
		// The gate reads the home's own, where the credentials are too.
		if dir == place.LocalDisk().Real(r.Policy.Home) {
			continue
		}
		for _, name := range []string{"policy.yaml", "policy.yml", "sops", "image-allowlist.json"} {
			g.paths = append(g.paths, filepath.Join(dir, ".intutic", name))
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
		if err := replace(work, filepath.Join(".", f.path), f); err != nil {
			return err
		}
		if name, inClone := strings.CutPrefix(filepath.Join(w.work, f.path), w.clone+"/"); inClone {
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
