package eval

import (
	"cmp"
	"strings"
	"time"

	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/snapshot"
)

// healthPeriod is how often a lasting fault is reported.
const healthPeriod = time.Hour

// addHealth reports what is wrong with the gate's sources of policy.
func (r *reporter) addHealth(c *Call) {
	say := func(topic string, kind controlplane.EventKind, tool, reason string) {
		if r.spool.Due(topic, healthPeriod, r.now) {
			r.add(controlplane.Event{Event: kind, ToolName: tool, Reason: reason})
		}
	}
	ofSnapshot := func(kind controlplane.EventKind, reason string) { say(string(kind), kind, "", reason) }
	switch s := c.Snapshot(); s.State() {
	case snapshot.Absent:
		ofSnapshot(controlplane.SnapshotAbsent, "there is no policy snapshot")
	case snapshot.Invalid:
		ofSnapshot(controlplane.SnapshotInvalid, s.Problem())
	case snapshot.Empty:
		ofSnapshot(controlplane.SnapshotEmpty, "the policy snapshot has no rule")
	case snapshot.Stale:
		ofSnapshot(controlplane.SnapshotStale, "the policy snapshot is more than 7 days old, and is still enforced")
	}
	if c.Snapshot().FormatIsNewer() {
		ofSnapshot(controlplane.SnapshotFormatNewer, "the policy snapshot's format is newer than this gate, which enforces the parts it knows")
	}
	if !c.remote.fetched {
		return
	}
	const registerTool = "sop_rules"
	if register := c.remote.register; register.Problem != "" {
		var instead string
		if !register.Fetched.IsZero() {
			instead = "those of " + controlplane.Time(register.Fetched).String()
		}
		say("register-failed", controlplane.ToolFlagged, registerTool, "the SOP rules could not be fetched, so "+cmp.Or(instead, "none")+" apply: "+register.Problem)
	} else if broken := register.brokenRules(); len(broken) > 0 {
		say("register-broken", controlplane.ToolFlagged, registerTool, "SOP rules whose patterns do not compile are skipped: "+strings.Join(broken, ", "))
	}
}
