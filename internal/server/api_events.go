package server

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/eval"
	"intutic-gate/internal/harness"
	"intutic-gate/internal/journal"
	"intutic-gate/internal/server/ledger"
)

// longestKey bounds, in bytes, a name that must be taken whole or not at all.
const longestKey = 1024

// cleanName and cleanText redact and shorten what a gate sent.
func cleanName(name string) string { return journal.Clean(name, 256) }
func cleanText(text string) string { return journal.Clean(text, 2048) }

// redact survives a panic, or a gate would send the batch that causes it for ever.
func (s *Server) redact(tool string, input *call.Value) (redacted []byte) {
	defer func() {
		if cause := recover(); cause != nil {
			s.Log.Error("redacting a call crashed", "cause", cause)
			redacted = []byte(`"[these arguments could not be redacted, and are left out]"`)
		}
	}()
	reported := &call.Call{Tool: tool, Input: input}
	_ = harness.ReadRelayed(reported) // text that is no JSON is redacted as text
	return s.hookGate.Redact(reported, eval.Served{Policy: s.policy.state.Load().inForce})
}

func (s *Server) addEvents(_ context.Context, r request) (any, error) {
	var batch controlplane.EventBatch
	if err := r.decode(&batch); err != nil {
		return nil, err
	}
	if batch.Events == nil || len(batch.Events) > controlplane.MaxBatch {
		return nil, invalid("events must be a list of at most %d", controlplane.MaxBatch)
	}
	var events []*ledger.Event
	for _, encoded := range batch.Events {
		var report controlplane.Event
		if decodeJSON(encoded, &report) == nil && isEventKind(string(report.Event)) {
			events = append(events, s.newEvent(report))
		}
	}
	ctx, cancel := databaseContext(r.Request)
	defer cancel()
	added, err := s.Ledger.AddEvents(ctx, r.key.Member, events)
	return newReceipt(len(batch.Events), len(events), added), err
}

// isEventKind takes the kinds that other producers and later releases add.
func isEventKind(kind string) bool {
	return kind != "" && len(kind) <= 64 && strings.Trim(kind, "abcdefghijklmnopqrstuvwxyz0123456789_.") == ""
}

// newEvent makes a report fit to be stored. The Intutic SDK sends arguments as they are, secrets and all.
func (s *Server) newEvent(report controlplane.Event) *ledger.Event {
	e := &ledger.Event{
		ID: report.EventID, Time: report.Timestamp.Std(), Kind: report.Event, Harness: cmp.Or(cleanName(report.HarnessType), "generic"),
		RuleID: cleanName(ruleIn(report.Reason)), SessionID: cleanName(report.SessionID), Tool: cleanName(report.ToolName),
		Reason: cleanText(report.Reason), FromSDK: report.GateSource == "sdk",
	}
	if now := s.Now(); e.Time.After(now) || e.Time.Before(time.Unix(1, 0)) {
		e.Time = now
	}
	if e.Kind == controlplane.ToolBlocked {
		e.WaitingMCP = s.policy.state.Load().waitingServer(e.Tool)
		// The hook gate may have filed this very refusal.
		if strings.HasPrefix(report.GateDecisionID, gateDecisionPrefix) {
			e.ID = report.GateDecisionID
		}
	}
	if e.ID == "" {
		e.ID = ledger.NewID("")
	}
	if len(report.ToolInput) == 0 && report.FilePath != "" {
		// This is all that Intutic's hook scripts say of a file tool's call.
		e.Input = string(call.NewObject(call.NewString(cleanText(report.FilePath)).Named("file_path")).AppendJSON(nil))
	}
	if input, err := call.ParseLenient(report.ToolInput); len(report.ToolInput) > 0 && err == nil {
		e.Input, e.Key = string(s.redact(report.ToolName, input)), sdkKey(report.ToolName, input)
	}
	return e
}

// ruleIn finds the rule's id in an event's reason: "[sop:ID] …", or "… [ID]" before an optional verb.
func ruleIn(reason string) string {
	if rest, found := strings.CutPrefix(reason, "[sop:"); found {
		id, _, _ := strings.Cut(rest, "]")
		return "sop." + id
	}
	if at := strings.LastIndex(reason, " ["); at >= 0 {
		id, after, closed := strings.Cut(reason[at+len(" ["):], "]")
		// A workflow rule's id ends in a title, which may have spaces.
		kind, _, _ := strings.Cut(id, ".")
		if closed && !strings.Contains(kind, " ") && id != "redacted" && (after == "" || strings.HasPrefix(after, " verb=")) {
			return id
		}
	}
	return ""
}

// gateLiveness has a row for each harness, which reports while any member's gate for it does.
func (s *Server) gateLiveness(ctx context.Context, _ request) (any, error) {
	gates, err := s.Ledger.Gates(ctx)
	slices.SortStableFunc(gates, func(a, b *ledger.Gate) int {
		return cmp.Or(cmp.Compare(a.Harness, b.Harness), b.LastSeen.Compare(a.LastSeen))
	})
	var harnesses []controlplane.GateHealth
	for i, g := range gates {
		health := controlplane.GateHealth{HarnessType: g.Harness, Kind: g.Kind, Status: "reporting", LastSeen: controlplane.Time(g.LastSeen), AlertOpen: g.AlertOpen}
		if g.Silent {
			health.Status = "silent"
		}
		if i == 0 || gates[i-1].Harness != g.Harness {
			harnesses = append(harnesses, health)
		}
		row := &harnesses[len(harnesses)-1]
		health.Member = g.Member
		row.Members, row.AlertOpen = append(row.Members, health), row.AlertOpen || g.AlertOpen
	}
	return controlplane.Liveness{WindowHours: int(ledger.SilentAfter.Hours()), Gates: harnesses}, err
}
