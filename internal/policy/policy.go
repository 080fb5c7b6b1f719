// Package policy reads the policy files and SOP files that apply to a call,
// and matches their rules against what the call would do.
//
// The user's own file may do anything. Any other file may come from a stranger's
// repository, so what loosens in it counts only once the user has trusted it.
package policy

import (
	"cmp"
	"strconv"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/pattern"
	"intutic-gate/internal/snapshot"
	"intutic-gate/internal/workflow"
)

// CodeRule is the code of a refusal by a rule in a policy file or an SOP.
const CodeRule call.Code = "SOP_RULE"

// A Policy is every file that applies to one call. It is not safe for concurrent use.
type Policy struct {
	// Files has the team's first, then the user's, then the others from the outermost folder in.
	Files []*File

	sources Sources
	// unsaved holds the files that were parsed because no cache had them.
	unsaved []*File
	trusted *trustStore
}

// A File is one policy file or SOP, read. Nothing changes it afterwards.
type File struct {
	Path string
	// Root is the folder that holds .intutic, which relative paths start from.
	// It is "" for the user's own files, whose paths start from the project.
	Root string

	Levels     []Setting
	Rules      []Rule
	Exceptions []Exception
	Tools      []Tool
	Workflow   []workflow.Rule
	MCP        *snapshot.MCPPolicy
	mcpLine    int
	// ttlMinutes is 0 if the file does not set it.
	ttlMinutes int
	Tests      []Test
	Served     Served
	// teams is set for the control plane's file.
	teams bool
	// patterns is set by [File.KeepPatterns].
	patterns map[string]*pattern.Regexp

	// sum is the hash of the text that it was read from.
	sum string
}

// A Setting gives a level to the built-in rules that Rules names: an id, an id's prefix or "*".
type Setting struct {
	Rules string
	Level call.Level
	Line  int
}

func (s Setting) softens() bool { return s.Level < call.Block }

// A Rule objects to the calls that it matches.
type Rule struct {
	ID     string
	Level  call.Level
	Reason string
	Line   int
	Match
}

// An Exception lets what it matches past the rules that Rule names.
type Exception struct {
	Rule string
	Line int
	Match
}

// A Match describes calls. Every part that is given must fit, and any one item of a list will do.
type Match struct {
	// Tools are wildcards in lower case.
	Tools []string
	// Where is a pattern for the arguments as JSON.
	Where string
	// Commands are examples, each as its words.
	Commands [][]string
	Actions  effects.Actions
	Contexts []string
	// Paths are the globs that a rule protects from writing, or that an exception covers.
	Paths []string
}

// A Tool says what the arguments are of the tools whose name fits a wildcard.
type Tool struct {
	Name string
	Line int
	call.Declaration
}

// A Test is a call with the verdict that it should get.
type Test struct {
	// Input is JSON.
	Tool, Input string
	// Expect is Off for a call that should run.
	Expect call.Level
	// Rule, if set, should be the one that decides.
	Rule string
	Line int
}

// Accepts reports whether the test is met by the finding that decides its call.
// A warning lets a call run, and an ask is a hold wherever there is no prompt.
func (t Test) Accepts(f call.Finding) bool {
	level := f.Level == t.Expect || t.Expect == call.Off && f.Level <= call.Warn || t.Expect == call.Hold && f.Level == call.Ask
	return level && (t.Rule == "" || names(t.Rule, f.RuleID))
}

// Source returns "FILE:LINE".
func (f *File) Source(line int) string { return f.Path + ":" + strconv.Itoa(line) }

func (f *File) isUsers() bool { return f.Root == "" }

// Declared returns what the files say of the arguments of a tool with these names.
func (p *Policy) Declared(names []string) []call.Declaration {
	var declared []call.Declaration
	for _, f := range p.Files {
		for _, tool := range f.Tools {
			if fitsTool([]string{tool.Name}, names) {
				declared = append(declared, tool.Declaration)
			}
		}
	}
	return declared
}

// An MCP is one file's MCP settings.
type MCP struct {
	snapshot.MCPPolicy
	// Source is "FILE:LINE".
	Source string
}

// MCP returns the MCP settings of each file that has any. All of them apply.
func (p *Policy) MCP() []MCP {
	var all []MCP
	for _, f := range p.Files {
		if f.MCP != nil {
			all = append(all, MCP{*f.MCP, f.Source(f.mcpLine)})
		}
	}
	return all
}

// ApprovalTTL is how long an approval lets a call through. A project can only shorten it.
func (p *Policy) ApprovalTTL() time.Duration {
	minutes := 10
	for _, f := range p.Files {
		if set := cmp.Or(f.ttlMinutes, minutes); f.isUsers() || set < minutes {
			minutes = set
		}
	}
	return time.Duration(minutes) * time.Minute
}
