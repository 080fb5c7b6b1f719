// Package workflow holds the rules about how a session goes about its work:
// where it may change files, what must wait for passing tests, and whether it
// follows an approved plan. It judges a call's effects, and keeps what it must
// remember of earlier calls in a [Log].
package workflow

import (
	"errors"
	"fmt"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"intutic-gate/internal/call"
	"intutic-gate/internal/effects"
)

// The codes of the refusals.
const (
	CodeOutOfScope   call.Code = "OUT_OF_SCOPE"
	CodePrerequisite call.Code = "PREREQUISITE_UNMET"
	CodeNotApproved  call.Code = "PLAN_NOT_APPROVED"
	CodeOffPlan      call.Code = "OFF_PLAN"
)

// A Kind is a sort of rule, by its key in a policy file or an SOP.
type Kind string

// The kinds, in the order in which they are checked.
const (
	PlanApproval   Kind = "plan_approval"
	RequiresBefore Kind = "requires_before"
	ScopePaths     Kind = "scope_paths"
)

// testsAction is the only thing that another can be made to wait for.
const testsAction = "action:run_tests"

// A Rule is one workflow rule. Only its kind's own fields are set.
type Rule struct {
	Kind Kind
	// Title names the SOP or the file that it comes from.
	Title string
	// Level is Block, or Shadow for a rule that only reports.
	Level call.Level

	// Strict holds calls to the plan's steps.
	Strict bool
	// Then is the action or tool that waits for the tests, and Adjacent allows no call between them.
	Then     string
	Adjacent bool
	// Paths are prefixes or globs, from the root unless they are absolute or start with "~/".
	Paths []string

	// Line is where it stands in its file.
	Line int
}

// A Set is the rules of one author, such as a snapshot or one .intutic folder.
// The scopes within a set add up. No set widens another's.
type Set struct {
	Rules []Sourced
	// Root is the folder that paths start from; "" for the project.
	Root string
	// Binding is set for a workspace's rules, which nobody on this machine may overrule.
	Binding bool
}

// Sourced is a rule with the "FILE:LINE" that sets it.
type Sourced struct {
	Rule
	Source string
}

// ID returns the rule's id, as the Intutic SDK spells it.
func (r Rule) ID() string {
	if r.Kind != RequiresBefore {
		return string(r.Kind) + "." + r.Title
	}
	return string(r.Kind) + "." + strings.ReplaceAll(r.String(), " ", "")
}

// String returns the rule's value as a policy file gives it.
func (r Rule) String() string {
	switch {
	case r.Kind == ScopePaths:
		return strings.Join(r.Paths, ", ")
	case r.Kind == RequiresBefore && r.Adjacent:
		return testsAction + "[ok] ~> " + r.Then
	case r.Kind == RequiresBefore:
		return testsAction + "[ok] -> " + r.Then
	case r.Strict:
		return "strict"
	}
	return "required"
}

// ErrOtherPrerequisite is the error for a well-formed prerequisite that is not passing tests.
var ErrOtherPrerequisite = errors.New("only " + testsAction + "[ok] can be required")

// Add reads one item of the rule's value. Only a scope takes more than one.
func (r *Rule) Add(item string) error {
	switch r.Kind {
	case PlanApproval:
		if r.Strict = strings.EqualFold(item, "strict"); !r.Strict && !strings.EqualFold(item, "required") {
			return errors.New("use required or strict")
		}
	case RequiresBefore:
		first, then, found := strings.Cut(item, "->")
		if !found {
			first, then, r.Adjacent = strings.Cut(item, "~>")
		}
		r.Then = strings.TrimSpace(then)
		switch {
		case !found && !r.Adjacent:
			return errors.New("write it as " + testsAction + "[ok] -> action:deploy")
		case !strings.EqualFold(strings.TrimSpace(first), testsAction+"[ok]"):
			return ErrOtherPrerequisite
		}
		if _, isAction := effects.ParseAction(r.Then); isAction && r.Then == strings.ToLower(r.Then) && !strings.Contains(r.Then, ":") {
			return fmt.Errorf("write action:%s for the action; a tool's name can be given in capitals", r.Then)
		}
		return checkThen(r.Then)
	case ScopePaths:
		if r.Paths = append(r.Paths, item); !doublestar.ValidatePattern(item) {
			return errors.New("it is not a valid glob; close its brackets")
		}
	}
	return nil
}

func checkThen(then string) error {
	action, known := effects.ParseAction(then)
	isAction := strings.HasPrefix(strings.ToLower(then), "action:")
	switch {
	case !isToken(then):
		return errors.New("after the arrow comes one action:NAME, or one tool's name")
	case isAction && !known:
		return errors.New("the actions are " + strings.Join(effects.ActionNames(), ", "))
	case isAction && action == effects.RunTests:
		return errors.New("the tests cannot wait for themselves")
	}
	return nil
}

func isToken(word string) bool {
	const letters, longest = "abcdefghijklmnopqrstuvwxyz", 64
	word = strings.ToLower(word)
	return word != "" && len(word) <= longest && strings.Contains(letters, word[:1]) && strings.Trim(word, letters+"0123456789_.:-") == ""
}
