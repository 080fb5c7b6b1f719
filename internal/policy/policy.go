// Package policy reads the policy files and SOP files that apply to a call,
// and matches their rules against what the call would do.
package policy

import (
	"context"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/place"
	"intutic-gate/internal/snapshot"
)

// Sources say where a policy comes from.
type Sources struct {
	Home, Project, StateDir string
	// Dirs are the folders that the call runs in.
	Dirs []string
	Disk place.Disk
	// Only, if set, is the one policy file to read, trusted, in place of all others.
	Only string
	// BuiltIn lists the rules whose level a file can set.
	BuiltIn func() []string
}

// A Loader reads policies. The zero Loader is ready, and safe for concurrent use.
type Loader struct{}

// A Policy is every file that applies to one call.
type Policy struct{}

// A Subject is a call as rules see it.
type Subject struct {
	Call     *call.Call
	Tools    []string
	Analysis *effects.Analysis
}

// Load reads the policy. An error is a [call.Failure].
func (l *Loader) Load(Sources) (*Policy, error) { return &Policy{}, nil }

// Keep stores what spares the next call the work of reading.
func (p *Policy) Keep() error { return nil }

// Declared returns what the files say of the arguments of a tool with these names.
func (p *Policy) Declared([]string) []call.Declaration { return nil }

// Check returns a finding for each rule that matches.
func (p *Policy) Check(context.Context, Subject) ([]call.Finding, error) { return nil, nil }

// Adjust gives a built-in finding the level that the files set, or Off if they except the run.
func (p *Policy) Adjust(f call.Finding, _ *effects.Run) call.Finding { return f }

// An MCP is one file's MCP settings.
type MCP struct {
	snapshot.MCPPolicy
	// Source is "FILE:LINE".
	Source string
}

// MCP returns the MCP settings of each file that has any. All of them apply.
func (p *Policy) MCP() []MCP { return nil }

// ApprovalTTL is how long an approval lets a call through.
func (p *Policy) ApprovalTTL() time.Duration { return 10 * time.Minute }
