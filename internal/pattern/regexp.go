// Package pattern matches the patterns that rules are written in: regular
// expressions in JavaScript's dialect, and phrases. A policy holds many patterns
// and a call concerns few of them, so a pattern is compiled only once a text
// holds the literals that it requires.
package pattern

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"sync"
	"time"

	"github.com/dlclark/regexp2/v2"

	"intutic-gate/internal/call"
)

// Bounds on one match that needs backtracking.
const (
	maxBacktrackTime  = 2 * time.Second
	maxBacktrackSlots = 2 << 20 // 16 MiB
)

// A SyntaxError says why a source is not a regular expression.
type SyntaxError struct{ Cause string }

func (e *SyntaxError) Error() string { return "not a JavaScript regular expression: " + e.Cause }

// A Regexp is a JavaScript regular expression with no flag but i. It is safe for
// concurrent use.
type Regexp struct {
	source     string
	ignoreCase bool

	once         sync.Once
	linear       *regexp.Regexp
	backtracking *regexp2.Regexp
	err          error
}

// New returns the expression without reading it.
func New(source string, ignoreCase bool) *Regexp {
	return &Regexp{source: source, ignoreCase: ignoreCase}
}

// Validate compiles the expression. A bad source gives a [*SyntaxError].
func (r *Regexp) Validate() error {
	r.once.Do(func() { r.err = r.compile() })
	return r.err
}

func (r *Regexp) compile() error {
	if err := CheckSyntax(r.source); err != nil {
		return err
	}
	needs := needsOf(r.source)
	source := translate(r.source, r.ignoreCase, needs.backreference)
	var err error
	if !needs.lookaround && !needs.backreference {
		// This still fails on a count above 1,000, which the other engine takes.
		if r.linear, err = regexp.Compile(source); err == nil {
			return nil
		}
	}
	options := regexp2.ECMAScript
	if !needs.backreference && startsAnywhere(r.source) {
		source = atLineStart + source
	}
	if needs.backreference && r.ignoreCase {
		options |= regexp2.IgnoreCase
	}
	if r.backtracking, err = regexp2.Compile(source, options, regexp2.OptionMaxBacktrackingStackSize(maxBacktrackSlots)); err != nil {
		// Not a SyntaxError, for which a rule is ignored: JavaScript would enforce this one.
		return call.Fail(call.CodeMisconfigured, "a pattern is too complex to compile; ask the rule's owner to simplify it")
	}
	r.backtracking.MatchTimeout = maxBacktrackTime
	return nil
}

// Match reports whether the expression matches anywhere in text. A bad source
// gives a [*SyntaxError] whatever the text. Running out of time gives a
// [*call.Failure], which [InRule] can put a name to.
func (r *Regexp) Match(ctx context.Context, text *Text) (bool, error) {
	if Excludes(r.source, r.ignoreCase, text) {
		return false, nil
	}
	if err := r.Validate(); err != nil {
		return false, err
	}
	if ctx.Err() != nil {
		return false, tooSlow()
	}
	if r.linear != nil {
		return r.linear.MatchString(text.units()), nil
	}
	return r.backtrack(ctx, text.unitRunes())
}

// backtrack runs the match aside because the engine takes no context. An
// abandoned match ends at its own time-out.
func (r *Regexp) backtrack(ctx context.Context, units []rune) (bool, error) {
	var (
		matched bool
		err     error
		done    = make(chan struct{})
	)
	go func() {
		defer close(done)
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("matching a pattern: %v", cause)
			}
		}()
		matched, err = r.backtracking.MatchRunes(units)
	}()
	select {
	case <-ctx.Done():
		return false, tooSlow()
	case <-done:
	}
	if errors.Is(err, regexp2.ErrMatchTimeout) || errors.Is(err, regexp2.ErrBacktrackingStackLimit) {
		return false, tooSlow()
	}
	return matched, err
}

func tooSlow() error {
	return call.Fail(call.CodeDeadline, "a rule's pattern ran out of time or memory on this call; send less text in one call, or ask the rule's owner to simplify the pattern")
}

// InRule adds the id of the rule to a failure of [Regexp.Match].
func InRule(err error, ruleID string) error {
	if failure, ok := errors.AsType[*call.Failure](err); ok {
		return call.Fail(failure.Code, "%s [%s]", failure.Reason, ruleID)
	}
	return err
}
