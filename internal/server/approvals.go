package server

import (
	"context"
	"net/http"
	"sync"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/holds"
	"intutic-gate/internal/server/ledger"
)

// approvedMembers holds, for each member, when their last approval for one call
// ends. It spares every other member's calls a look at the database.
type approvedMembers struct {
	mutex sync.RWMutex
	until map[string]time.Time
}

func (a *approvedMembers) note(approved []*ledger.Hold) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	for _, h := range approved {
		if h.IsForOneCall() && h.ExpiresAt.After(a.until[h.Member]) {
			a.until[h.Member] = h.ExpiresAt
		}
	}
}

func (a *approvedMembers) has(member string, now func() time.Time) bool {
	a.mutex.RLock()
	defer a.mutex.RUnlock()
	until, found := a.until[member]
	return found && now().Before(until)
}

// readApprovals learns of the approvals that other replicas have listed to a gate.
func (s *Server) readApprovals(ctx context.Context) error {
	approved, err := s.Ledger.AllApprovals(ctx)
	s.approved.note(approved)
	return err
}

// sdkKey is the key that the Intutic SDK gives a call. It hashes every argument, as KeyOf does for a tool that it does not know.
func sdkKey(tool string, input *call.Value) controlplane.HoldKey {
	return controlplane.HoldKey{
		ToolNameNormalized: holds.KeyOf(&call.Call{Tool: tool}).ToolNameNormalized, TargetHash: holds.KeyOf(&call.Call{Input: input}).TargetHash,
	}
}

// sharedApproval returns the id of the hold whose approval let this call past its
// rule, if another call has already run on that approval.
func (s *Server) sharedApproval(r *http.Request, member, tool string, input *call.Value) (holdID string, err error) {
	if !s.approved.has(member, s.Now) {
		return "", nil
	}
	ctx, cancel := databaseContext(r)
	defer cancel()
	return s.Ledger.ClaimApprovals(ctx, member, sdkKey(tool, input))
}
