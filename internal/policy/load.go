package policy

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"intutic-gate/internal/call"
	"intutic-gate/internal/place"
)

// Limits on what is read.
const (
	maxFileBytes = 4 << 20
	maxSOPs      = 2000
	maxSOPDepth  = 8
)

// Sources say where a policy comes from.
type Sources struct {
	Home, Project, StateDir string
	// Dirs are the folders that the call runs in.
	Dirs []string
	Disk place.Disk
	// Only, if set, is the one policy file to read, trusted, in place of all others.
	Only string
	// TrustAll lets every entry count, as if the user had trusted it.
	TrustAll bool
	// Copies, if set, is a folder that stands for the root. An entry in it is trusted if its original is.
	Copies string
	// BuiltIn lists the rules whose level a file can set.
	BuiltIn func() []string
	Team    TeamSource
}

// A Loader reads policies, and remembers the files that have not changed. The
// zero Loader is ready, and safe for concurrent use.
type Loader struct {
	mutex sync.Mutex
	known map[string]knownFile
	team  *File
}

type knownFile struct {
	*File
	stamp place.Stamp
}

// Load reads the policy. An error is a [call.Failure].
func (l *Loader) Load(src Sources) (*Policy, error) {
	p, problems := l.read(src, false)
	if len(problems) > 0 {
		return nil, call.Fail(call.CodeMisconfigured, "%v; the user must correct it (`intutic-gate policy validate` lists every problem)", problems[0])
	}
	return p, nil
}

// Validate reads the policy afresh, and returns it with every problem found.
func Validate(src Sources) (*Policy, []Problem) {
	p, problems := new(Loader).read(src, true)
	return p, append(problems, p.doubts()...)
}

// A reading is one search for the files that apply.
type reading struct {
	*Policy
	loader *Loader
	// thorough uses no cache, and keeps warnings.
	thorough bool
	problems []Problem
	sops     int
}

func (l *Loader) read(src Sources, thorough bool) (*Policy, []Problem) {
	r := reading{Policy: &Policy{sources: src}, loader: l, thorough: thorough}
	r.addTeam()
	if src.Only != "" {
		if info := r.stat(src.Only); info != nil {
			r.addFile(src.Only, "", info)
		} else if len(r.problems) == 0 {
			r.fail(src.Only, fs.ErrNotExist)
		}
		return r.Policy, r.problems
	}
	home := r.addFolder(src.Home, "", nil)
	for _, dir := range src.folders() {
		r.addFolder(dir, dir, home)
	}
	return r.Policy, r.problems
}

// folders lists the project, the call's folders and all above them, outermost first.
func (src Sources) folders() []string {
	dirs := make([]string, 0, 16)
	for _, start := range append([]string{src.Project}, src.Dirs...) {
		for dir := range place.Upward(start) {
			if dir != src.Home && !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	slices.SortStableFunc(dirs, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	return dirs
}

// addFolder reads dir's .intutic folder, unless that is the home's under another name.
func (r *reading) addFolder(dir, root string, home fs.FileInfo) fs.FileInfo {
	if dir == "" {
		return nil
	}
	folder := strings.TrimSuffix(dir, "/") + "/.intutic"
	info := r.sources.Disk.Stat(folder)
	if info == nil || !info.IsDir() || home != nil && os.SameFile(info, home) {
		return nil
	}
	for _, file := range [...]string{folder + "/policy.yaml", folder + "/policy.yml"} {
		if info := r.stat(file); info != nil {
			r.addFile(file, root, info)
		}
	}
	if info := r.stat(folder + "/sops"); info != nil && info.IsDir() {
		r.addSOPs(folder+"/sops", root, 0)
	}
	return info
}

func (r *reading) addSOPs(dir, root string, depth int) {
	entries, err := os.ReadDir(dir)
	if depth > maxSOPDepth {
		err = fmt.Errorf("SOP folders nest more than %d deep; remove the link that loops", maxSOPDepth)
	}
	if err != nil {
		r.fail(dir, err)
		return
	}
	for _, entry := range entries {
		if r.sops++; r.sops == maxSOPs+1 {
			r.fail(dir, fmt.Errorf("there are more than %d files among the SOPs; move the others out", maxSOPs))
		}
		if r.sops > maxSOPs || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		switch file := dir + "/" + entry.Name(); {
		case r.sources.Disk.IsDir(file):
			r.addSOPs(file, root, depth+1)
		case isSOP(file):
			if info := r.stat(file); info != nil {
				r.addFile(file, root, info)
			}
		}
	}
}

func isSOP(file string) bool { return strings.EqualFold(path.Ext(file), ".md") }

// stat returns nil for a file that is absent. One that is there but out of
// reach is a problem, since its rules would be lost in silence.
func (r *reading) stat(file string) fs.FileInfo {
	info, err := os.Lstat(file)
	if place.IsMissing(err) {
		return nil
	}
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		info, err = os.Stat(file)
	}
	if err != nil {
		r.fail(file, err)
		return nil
	}
	return info
}

func (r *reading) fail(file string, err error) {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	r.problems = append(r.problems, Problem{File: file, Message: "cannot be read: " + strings.TrimPrefix(err.Error(), file+" is ")})
}

func (r *reading) addFile(file, root string, info fs.FileInfo) {
	l := r.loader
	l.mutex.Lock()
	defer l.mutex.Unlock()
	known := l.known[file]
	if !known.stamp.Fits(info) || known.Root != root {
		stamp := place.StampOf(info)
		known = knownFile{r.readFile(file, root, known.File), stamp}
		if known.File == nil {
			return
		}
		if l.known == nil {
			l.known = map[string]knownFile{}
		}
		l.known[file] = known
	}
	r.Files = append(r.Files, known.File)
}

// readFile returns nil for a file with an error in it, and last if the text is still the same.
func (r *reading) readFile(file, root string, last *File) *File {
	text, err := r.sources.Disk.Unrecorded().ReadFile(file, maxFileBytes)
	if err != nil {
		r.fail(file, err)
		return nil
	}
	sum := sha256.Sum256([]byte(text))
	f := &File{Path: file, Root: root, sum: string(sum[:])}
	var problems []Problem
	switch {
	case last != nil && last.sum == f.sum && last.Root == root:
		return last
	case isSOP(file):
		problems = f.parseSOP(text)
	case !r.thorough && f.loadCached(r.sources.StateDir):
	default:
		problems = f.parse(text, r.sources.BuiltIn())
		r.unsaved = append(r.unsaved, f)
	}
	for _, problem := range problems {
		if !problem.Warning {
			f = nil
		}
		if !problem.Warning || r.thorough {
			r.problems = append(r.problems, problem)
		}
	}
	return f
}
