package server

import (
	"strings"

	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/server/ledger"
)

// A receipt answers a batch of events with every count that the hosted control
// plane gives. Those of features that only it has stay 0.
type receipt struct {
	OK      bool `json:"ok"`
	Summary struct {
		Total            int `json:"total"`
		Rejected         int `json:"rejected"`
		Replayed         int `json:"replayed"`
		Errors           int `json:"errors"`
		Incidents        int `json:"incidents_created"`
		Allowed          int `json:"allowed"`
		Flagged          int `json:"flagged"`
		WouldBlock       int `json:"would_block"`
		SkillFlagged     int `json:"skill_flagged"`
		TamperAlerts     int `json:"tamper_alerts"`
		BypassAlerts     int `json:"bypass_alerts"`
		SnapshotIssues   int `json:"snapshot_issues"`
		GuardsDisabled   int `json:"guards_disabled"`
		WasmEvaluations  int `json:"wasm_shadow_evaluations"`
		DetectorFindings int `json:"detector_findings"`
		Evidence         struct {
			Replayed    bool `json:"replayed"`
			Evaluations int  `json:"evaluations"`
			Rows        int  `json:"evidenceRows"`
			Findings    int  `json:"findings"`
			Touched     int  `json:"guardrailsTouched"`
			Errors      int  `json:"errors"`
		} `json:"guardrail_evidence"`
	} `json:"summary"`
}

func newReceipt(sent, valid int, added []*ledger.Event) receipt {
	r := receipt{OK: true}
	sum, kinds := &r.Summary, map[controlplane.EventKind]int{}
	for _, e := range added {
		if kinds[e.Kind]++; strings.HasPrefix(string(e.Kind), "snapshot_") {
			sum.SnapshotIssues++
		}
	}
	sum.Total, sum.Rejected, sum.Replayed = valid, sent-valid, valid-len(added)
	sum.Incidents, sum.Allowed = kinds[controlplane.ToolBlocked], kinds[controlplane.ToolAllowed]
	sum.Flagged, sum.WouldBlock, sum.GuardsDisabled = kinds[controlplane.ToolFlagged], kinds[controlplane.ToolWouldBlock], kinds[controlplane.GuardsDisabled]
	sum.SkillFlagged, sum.TamperAlerts, sum.BypassAlerts = kinds["skill_flagged"], kinds["config_tamper"], kinds["network_bypass"]
	return r
}
