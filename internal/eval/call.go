package eval

import (
	"cmp"
	"path/filepath"
	"slices"

	"intutic-gate/internal/builtin"
	"intutic-gate/internal/call"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/place"
	"intutic-gate/internal/policy"
	"intutic-gate/internal/snapshot"
)

// A Call is a tool call with what the tiers share. The size tier fills in
// Policy and Request, and the rules tier Analysis: each is nil until then.
type Call struct {
	*call.Call
	Mode     Mode
	Places   *place.Map
	Policy   *policy.Policy
	Request  call.Request
	Analysis *effects.Analysis

	gate     *Gate
	snapshot *snapshot.Snapshot
	// unpinned is set when this call is the first of its session.
	unpinned bool
	holds    callHolds
	remote   callRemote
	// served is set where a control plane judges the call.
	served   *Served
	workflow callWorkflow
}

func (g *Gate) newCall(incoming *call.Call, mode Mode) *Call {
	config := &g.config
	incoming.SessionID, incoming.Harness = cmp.Or(incoming.SessionID, config.SessionID), cmp.Or(incoming.Harness, config.Harness)
	c := &Call{Call: incoming, Mode: mode, gate: g}
	if config.Sandbox.exists() {
		incoming.Dir = cmp.Or(incoming.Dir, config.Sandbox.Root)
		c.Places = config.Sandbox.places(incoming.SessionID)
		c.Places.Mirror = place.Mirror{Host: config.RepoRoot, Of: config.Sandbox.Root}
		return c
	}
	c.Places = &place.Map{Home: config.Home, Copies: config.Chaos.copies(), Disk: config.Disk.Recording()}
	if dir := filepath.ToSlash(cmp.Or(config.Getenv("TMPDIR"), config.Getenv("TEMP"))); place.IsAbs(dir) {
		c.Places.TempDir = place.Join("/", dir)
	}
	c.Places.Project = g.project(c)
	return c
}

// Snapshot returns the policy snapshot, read on first use.
func (c *Call) Snapshot() *snapshot.Snapshot {
	if c.snapshot == nil {
		c.snapshot = c.gate.Snapshot()
	}
	return c.snapshot
}

// Snapshot reads the policy snapshot.
func (g *Gate) Snapshot() *snapshot.Snapshot {
	config := &g.config
	return g.snapshots.Load(snapshot.Source{Path: config.SnapshotPath, Workspace: config.WorkspaceID, KeepDir: config.StateDir, Now: config.Now()})
}

// PolicySources says where the policy for a call in dir comes from.
func (g *Gate) PolicySources(dir string) policy.Sources {
	return g.newCall(&call.Call{Dir: dir}, Explaining).policySources()
}

func (c *Call) policySources() policy.Sources {
	config := &c.gate.config
	sources := policy.Sources{
		Home: config.Home, Project: c.Places.Project, StateDir: config.StateDir, Dirs: []string{c.Dir}, Copies: c.Places.Copies,
		Disk: config.Disk, Only: config.PolicyFile, TrustAll: config.TrustPolicy, BuiltIn: BuiltInIDs, Team: c.teamSource(),
	}
	if config.Sandbox.exists() {
		// A folder of this machine that has the sandbox's path is no source of policy.
		sources.Project, sources.Dirs = config.RepoRoot, nil
		if config.RepoRoot != "" {
			sources.Dirs = []string{config.RepoRoot}
		}
	}
	return sources
}

// BuiltInIDs lists the rules whose level a policy file can set.
func BuiltInIDs() []string {
	var ids []string
	for _, rule := range builtin.Rules() {
		ids = append(ids, rule.ID)
	}
	return append(ids, "images", "images.compose")
}

// read loads the policy, which may declare the tool's arguments, and reads them.
func (c *Call) read() (err error) {
	if c.served == nil {
		if c.Policy, err = c.gate.policies.Load(c.policySources()); err != nil {
			return err
		}
	}
	c.Request, err = call.ReadRequest(c.Call, c.Policy.Declared(c.Names()))
	return err
}

func (c *Call) analyse() (err error) {
	on := c.machine()
	c.Analysis, err = effects.Analyse(c.Request, effects.Options{
		Places: c.Places, Dir: c.Dir, Getenv: on.getenv,
		Secrets: builtin.Secrets{Disk: on.disk, Home: c.Places.Home, Environ: on.environ},
	})
	return err
}

// gateFiles lists what belongs to the gate and may lie outside a .intutic folder.
func (c *Call) gateFiles() []string {
	config := &c.gate.config
	if config.Sandbox.exists() {
		return nil
	}
	return slices.DeleteFunc([]string{config.Executable, config.SnapshotPath, config.AllowlistPath}, func(file string) bool { return file == "" })
}

func (c *Call) keep() {
	if c.Policy != nil {
		_ = c.Policy.Keep()
	}
	if c.snapshot != nil {
		_ = c.snapshot.Keep()
	}
}

func (c *Call) opaque() bool {
	if c.served != nil {
		return c.served.opaque()
	}
	return c.Snapshot().Opaque() || c.gate.remoteOpaque(c)
}
