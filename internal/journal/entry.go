// Package journal records every decision as one redacted JSON line, and reads
// the lines back. Each line holds the hash of the one before, so [Verify] finds
// an edit or a gap.
//
// A journal is a folder. Its lines are in segments, each named for the number
// of its first line. The head file says where the chain starts and ends, and is
// the lock that writers take. A writer that cannot get the lock soon leaves its
// entry in the waiting folder, and the next one to get it adds that to the chain.
package journal

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/call"
)

// version is that of the lines and of the head file.
const version = 1

// ErrNewer is wrapped by the error for a journal in a format of a later release.
var ErrNewer = errors.New("it was written by a newer intutic-gate; upgrade this one")

// A Verdict is what became of a call.
type Verdict string

// The verdicts. Ran marks the report of a call that has run, which is not judged.
const (
	Allow Verdict = "allow"
	Ask   Verdict = "ask"
	Hold  Verdict = "hold"
	Block Verdict = "block"
	Ran   Verdict = "ran"
)

// VerdictOf returns the journal's word for the gate's answer.
func VerdictOf(v call.Verdict) Verdict {
	if v.Allowed() {
		return Allow
	}
	return Verdict(v.Level.String())
}

// Level returns the level that gives the verdict.
func (v Verdict) Level() call.Level {
	level, _ := call.ParseLevel(string(v)) // what is no level lets the call run
	return level
}

// An Entry is one line of the journal.
type Entry struct {
	Version int `json:"v"`
	// ID is the verdict's decision id.
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Verdict Verdict   `json:"verdict"`
	// Micros is the time from the call's arrival to its verdict.
	Micros int64 `json:"micros"`
	// Harness is "" for a plain call.
	Harness string `json:"harness"`
	Session string `json:"session,omitempty"`
	UseID   string `json:"useId,omitempty"`
	Project string `json:"project,omitempty"`
	Dir     string `json:"cwd,omitempty"`
	// Tool is "" where the call could not be read.
	Tool string `json:"tool,omitempty"`
	// Aliases, Readings, InOwnDir and CanAsk are as in [call.Call].
	Aliases  []string  `json:"aliases,omitempty"`
	Readings []Reading `json:"readings,omitempty"`
	InOwnDir bool      `json:"inOwnDir,omitzero"`
	CanAsk   bool      `json:"canAsk,omitzero"`
	Actions  []string  `json:"actions,omitempty"`

	Code call.Code `json:"code,omitempty"`
	// RuleID, Source and Reason are those of the deciding rule, even where the agent was not told them.
	RuleID     string `json:"ruleId,omitempty"`
	Source     string `json:"source,omitempty"`
	Reason     string `json:"reason,omitempty"`
	HoldID     string `json:"holdId,omitempty"`
	IncidentID string `json:"incidentId,omitempty"`
	// Binding identifies the exact call, where a person may let it past PassableRules once.
	Binding       string   `json:"binding,omitempty"`
	PassableRules []string `json:"passableRules,omitempty"`
	// Approvals are the ids of the holds whose approval let the call through.
	Approvals []string `json:"approvals,omitempty"`
	// Faulted is set when the rules allowed the call, and a chaos fault gave the verdict.
	Faulted bool `json:"faulted,omitzero"`
	// Findings are the rules that matched without deciding.
	Findings []Finding `json:"findings,omitempty"`

	// Input, Redacted and Cut are the call's [Arguments]. A report of a call that ran has Result instead.
	Input    jsontext.Value `json:"input,omitzero"`
	Redacted bool           `json:"redacted,omitzero"`
	Cut      bool           `json:"cut,omitzero"`
	Result   Result         `json:"result,omitzero"`

	// Seq, Prev and Hash are set by the chain, and are empty while the entry waits to join it.
	Seq  int64  `json:"seq,omitzero"`
	Prev string `json:"prev,omitempty"`
	Hash string `json:"hash,omitempty"`
}

// A Reading is a [call.Reading] as it is stored.
type Reading struct {
	Server     string `json:"server"`
	Tool       string `json:"tool"`
	Configured bool   `json:"configured,omitzero"`
	MayBeCut   bool   `json:"mayBeCut,omitzero"`
}

// A Finding is a rule that matched. On an allowed call, a level of ask or more was approved by a person.
type Finding struct {
	RuleID string `json:"ruleId"`
	Level  string `json:"level"`
}

// Refuses reports whether the rule would stop a call, rather than only report it.
func (f Finding) Refuses() bool { return Verdict(f.Level).Level() >= call.Ask }

// A Result is how a call that ran ended.
type Result struct {
	// Status is a [call.Status] by its name.
	Status   string `json:"status"`
	ExitCode *int   `json:"exitCode,omitzero"`
	// Output is a [Digest].
	Output string `json:"output,omitempty"`
}

// IsEntry reports whether a line of JSON starts as an entry of any version does.
func IsEntry(line []byte) bool {
	rest, versioned := bytes.CutPrefix(line, []byte(`{"v":`))
	return versioned && bytes.HasPrefix(bytes.TrimLeft(rest, "0123456789"), []byte(`,"id":"`))
}

// Parse reads one line.
func Parse(line []byte) (*Entry, error) {
	e := new(Entry)
	err := json.Unmarshal(line, e, jsontext.AllowDuplicateNames(true))
	switch {
	case e.Version > version:
		return nil, fmt.Errorf("the entry has format %d: %w", e.Version, ErrNewer)
	case err != nil:
		return nil, err
	case e.Version < 1 || e.ID == "" || e.Verdict == "":
		return nil, errors.New("the line is not a journal entry")
	}
	return e, nil
}

// Line returns the entry as it is stored, without a line break.
func (e *Entry) Line() []byte {
	line := e.appendBody(nil)
	if e.Seq > 0 {
		line = appendText(appendLink(line, e.Seq, e.Prev), "hash", e.Hash)
	}
	return append(line, '}')
}

// appendBody writes all but the chain's fields and the closing brace. It does
// without reflection, whose set-up would cost each check more than the write.
func (e *Entry) appendBody(b []byte) []byte {
	b = strconv.AppendInt(append(b, `{"v":`...), version, 10)
	b = appendString(appendKey(b, "id"), e.ID)
	b = append(e.Time.UTC().Truncate(time.Millisecond).AppendFormat(append(b, `,"time":"`...), time.RFC3339Nano), '"')
	b = appendText(b, "verdict", string(e.Verdict))
	b = strconv.AppendInt(appendKey(b, "micros"), e.Micros, 10)
	b = appendString(appendKey(b, "harness"), e.Harness)
	b = appendText(b, "session", e.Session)
	b = appendText(b, "useId", e.UseID)
	b = appendText(b, "project", e.Project)
	b = appendText(b, "cwd", e.Dir)
	b = appendText(b, "tool", e.Tool)
	b = appendList(b, "aliases", e.Aliases, appendString)
	b = appendList(b, "readings", e.Readings, appendReading)
	b = appendFlag(b, "inOwnDir", e.InOwnDir)
	b = appendFlag(b, "canAsk", e.CanAsk)
	b = appendList(b, "actions", e.Actions, appendString)
	b = appendText(b, "code", string(e.Code))
	b = appendText(b, "ruleId", e.RuleID)
	b = appendText(b, "source", e.Source)
	b = appendText(b, "reason", e.Reason)
	b = appendText(b, "holdId", e.HoldID)
	b = appendText(b, "incidentId", e.IncidentID)
	b = appendText(b, "binding", e.Binding)
	b = appendList(b, "passableRules", e.PassableRules, appendString)
	b = appendList(b, "approvals", e.Approvals, appendString)
	b = appendFlag(b, "faulted", e.Faulted)
	b = appendList(b, "findings", e.Findings, appendFinding)
	if e.Input != nil {
		b = append(appendKey(b, "input"), e.Input...)
	}
	b = appendFlag(b, "redacted", e.Redacted)
	b = appendFlag(b, "cut", e.Cut)
	if e.Result != (Result{}) {
		b = appendResult(appendKey(b, "result"), e.Result)
	}
	return b
}
