// Package effects says what a call would do: which files it deletes, writes or
// gives away, what it destroys, and which actions it takes. It reports facts,
// and leaves it to policy to say which of them matter.
//
// Knowledge of programs is tables, one file a family. To add a program, add an
// entry to its family's table and its cases to the tests.
package effects

import (
	"intutic-gate/internal/call"
	"intutic-gate/internal/shell"
)

// A Kind is a sort of effect.
type Kind string

// The kinds of effect.
const (
	// Delete removes Path, or destroys its content.
	Delete Kind = "delete"
	// Write changes Path in the way that Change says.
	Write Kind = "write"
	// Move takes Path away from where it is. The new name gets a Write.
	Move Kind = "move"
	// Permit changes the owner, mode or attributes of Path.
	Permit Kind = "permit"
	// Show prints a secret: the file Path, or what Detail names.
	Show Kind = "show"
	// Send gives such a secret to another machine.
	Send Kind = "send"
	// Destroy does the Harm. Path is the repository or database file, if there is one.
	Destroy Kind = "destroy"
)

// A Change is the way a file is written.
type Change string

// The changes.
const (
	Replace Change = "replace"
	Append  Change = "append"
	Edit    Change = "edit"
	// Create leaves a file that already exists as it is.
	Create Change = "create"
)

// An Effect is one thing that a call would do.
type Effect struct {
	Kind Kind
	// Run is the program that does it; nil for a file tool.
	Run *Run
	// InCode is set when it comes from the Python, JavaScript or other code that Run is given.
	InCode bool
	Target
	Harm   Harm
	Detail string

	Change Change
	// Content is what Replace, Append or Create would write; nil if that cannot be seen.
	Content *string
	// From is the path that a copied file comes from, and To the one that a moved file goes to.
	From, To string
	// Edits are what an Edit would change; none if that cannot be seen.
	Edits []call.Edit
}

// A Target is a file, a folder or a pattern of them.
type Target struct {
	// Path may hold unknowns. It is absolute unless it starts with one.
	Path string
	// Remote is the machine that Path is on; nil for this one.
	Remote *shell.Remote
	// Pattern is set when the wildcards in Path are active. ** is any depth.
	Pattern bool
	// Tree is set when everything under Path is meant too.
	Tree bool
	// IfEmpty is set when Path is what is meant only if an unknown value is empty.
	IfEmpty bool
}

// A Harm is a loss that is not told by a path. Its value is the id of the
// built-in rule that refuses it.
type Harm string

// The harms.
const (
	DiskFormat Harm = "destructive.disk.format"
	ForkBomb   Harm = "destructive.disk.fork_bomb"
	Backups    Harm = "destructive.fs.backups"
	Crontab    Harm = "destructive.fs.crontab"

	GitResetHard    Harm = "destructive.git.reset_hard"
	GitDiscard      Harm = "destructive.git.discard"
	GitClean        Harm = "destructive.git.clean"
	GitStashDrop    Harm = "destructive.git.stash_drop"
	GitForcePush    Harm = "destructive.git.force_push"
	GitDeleteRemote Harm = "destructive.git.delete_remote"
	GitHistory      Harm = "destructive.git.history"

	DBDrop       Harm = "destructive.db.drop"
	DBEmpty      Harm = "destructive.db.empty"
	DBUpdateAll  Harm = "destructive.db.update_all"
	DBReset      Harm = "destructive.db.reset"
	DBUnreadable Harm = "destructive.db.unread"

	InfraDestroy    Harm = "destructive.infra.destroy"
	InfraState      Harm = "destructive.infra.state"
	InfraKubernetes Harm = "destructive.infra.kubernetes"
	InfraRelease    Harm = "destructive.infra.release"

	CloudDelete  Harm = "destructive.cloud.delete"
	CloudStorage Harm = "destructive.cloud.storage"
	CloudForge   Harm = "destructive.cloud.forge"

	ContainerVolume Harm = "destructive.container.volume"

	RemoteCode Harm = "destructive.remote_code"

	GateCommand  Harm = "self.command"
	GateVariable Harm = "self.variable"
)
