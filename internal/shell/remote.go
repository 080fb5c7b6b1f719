package shell

import (
	"cmp"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/place"
)

// A machine is where a wrapper runs its command.
type machine uint8

const (
	here machine = iota
	host
	// device is an Android phone or emulator.
	device
	container
	newContainer
)

// Stand-ins for folders of another machine that the line does not name.
const (
	remoteHome       = "/home/remote"
	containerWorkdir = "/workdir"
)

// Host returns a machine that is reached by its name, as over ssh.
func Host(name string) *Remote { return &Remote{Name: name, Places: &place.Map{Home: remoteHome}} }

// Path resolves a path against the machine's home folder.
func (r *Remote) Path(p string) string { return place.Join(r.Places.Home, strings.TrimPrefix(p, "~/")) }

// enterRemote moves the current shell to the machine that p's arguments name.
func (w *walker) enterRemote(p *Program, on machine, own argv.Args) {
	remote := Host(own.Operand(len(own.Operands) - 1))
	remote.Throwaway, remote.Host = on == newContainer, w.remote
	dir := remoteHome
	if on == device {
		remote.Places.TempDir, dir, on = "/data/local/tmp", "/", host
	}
	if on != host {
		// A container's working folder holds a copy of an app, which is as good as a project.
		remote.Places.Home, dir = "/root", containerWorkdir
		if workdir := own.Value("-w"); place.IsAbs(workdir) && !place.IsSystem(workdir) {
			dir = place.Join("/", workdir)
		}
		remote.Places.Project, remote.Mounts = dir, mounts(p, own)
	}
	w.remote, w.floor, w.env = remote, w.shell, nil
	w.setDir(dir)
	if on == host {
		return
	}
	for _, assignment := range own.Values("--env") {
		if name, value, ok := strings.Cut(assignment, "="); ok && syntax.ValidName(name) {
			w.export(name, value)
		}
	}
}

// enterMountedRoot follows chroot out of a container, where root is the host's own, mounted there.
func (w *walker) enterMountedRoot(root string) {
	if w.remote == nil {
		return
	}
	for _, mount := range w.remote.Mounts {
		if mount.Target == root && mount.Source == "/" {
			w.remote = w.remote.Host
			w.setDir("/")
			return
		}
	}
}

// mounts returns the writable mounts of a container.
func mounts(p *Program, own argv.Args) []Mount {
	var all []Mount
	add := func(source, target string, readOnly bool) {
		if strings.ContainsAny(source, "/.") || HasUnknown(source) {
			source = p.Path(source)
		}
		if !readOnly && source != "" && target != "" {
			all = append(all, Mount{Source: source, Target: place.Join("/", target)})
		}
	}
	for _, volume := range own.Values("--volume") {
		parts := append(strings.Split(volume, ":"), "", "")
		add(parts[0], parts[1], argv.OneOf("ro|ro,*|*,ro", parts[2]))
	}
	for _, mount := range own.Values("--mount") {
		fields := map[string]string{}
		for field := range strings.SplitSeq(mount, ",") {
			key, value, _ := strings.Cut(field, "=")
			fields[key] = cmp.Or(value, "true")
		}
		add(cmp.Or(fields["source"], fields["src"]), cmp.Or(fields["target"], fields["dst"], fields["destination"]),
			cmp.Or(fields["readonly"], fields["ro"]) == "true")
	}
	return all
}
