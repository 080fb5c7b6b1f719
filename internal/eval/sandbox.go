package eval

import (
	"strings"

	"intutic-gate/internal/place"
)

// A Sandbox is another machine that the calls run on. The zero Sandbox is this
// machine. Policy still comes from here: from the home, and from RepoRoot, which
// is then a copy of the sandbox's project.
type Sandbox struct {
	// Root is the project's folder, and the one that a call starts in.
	Root string
	// Checkouts, if set, lists the repositories in a session's sandbox.
	Checkouts func(sessionID string) []string
}

func (s Sandbox) exists() bool { return s.Root != "" }

func (s Sandbox) places(sessionID string) *place.Map {
	places := &place.Map{Home: s.Home(), Disk: place.Disk{}.Recording()}
	// Each session has a sandbox of its own, so an approval for one is none for another.
	places.Disk.Note("sandbox", sessionID)
	if places.CanBeProject(s.Root) {
		places.Project = s.Root
	}
	if s.Checkouts != nil {
		places.Checkouts = s.Checkouts(sessionID)
	}
	return places
}

// Home returns the home that holds the root, or else a stand-in.
func (s Sandbox) Home() string {
	if rest, inHome := strings.CutPrefix(s.Root, "/home/"); inHome {
		user, _, _ := strings.Cut(rest, "/")
		return "/home/" + user
	}
	if place.Within(s.Root, "/root") {
		return "/root"
	}
	return "/home/sandbox"
}

// A machine is what the gate can see of where a call runs.
type machine struct {
	disk    place.Disk
	getenv  func(name string) string
	environ func() []string
}

func (c *Call) machine() machine {
	if config := &c.gate.config; !config.Sandbox.exists() {
		return machine{disk: config.Disk, getenv: config.Getenv, environ: config.Environ}
	}
	return machine{getenv: func(string) string { return "" }, environ: func() []string { return nil }}
}

// deployDisk is where a deploy's manifests and allowlist are read.
func (c *Call) deployDisk() place.Disk {
	if config := &c.gate.config; config.Sandbox.exists() && config.RepoRoot != "" {
		return c.Places.Disk.Mounting(config.RepoRoot, config.Sandbox.Root)
	}
	return c.Places.Disk
}
