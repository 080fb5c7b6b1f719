package eval

import (
	"cmp"
	"fmt"
	"strings"

	"intutic-gate/internal/holds"
)

// holdAdvice tells the agent where its held call stands, and what comes next.
func holdAdvice(s holds.Standing) string {
	h := s.Hold
	switch h.Status {
	case holds.Rejected:
		return rejection(h) + " Do not retry it; ask the user how to go on."
	case holds.Approved, holds.Used:
		return fmt.Sprintf("Hold %s has just been approved, so retry the identical call.", h.ID)
	}
	who, passes := "The user", "passes"
	if h.Server != "" {
		who, passes = "A workspace OWNER, ADMIN or EM", "passes, if the workspace has reviewHoldBypassEnabled on"
	}
	return fmt.Sprintf("%s%s can approve it with `intutic-gate decision approve %s`, or reject it. Tell the user and wait: once it is approved, the identical call %s.",
		history(s.Previous), who, h.ID, passes)
}

func history(previous *holds.Hold) string {
	switch {
	case previous == nil:
		return ""
	case previous.Status == holds.Rejected:
		return rejection(previous) + " It is now held anew. "
	case previous.Status == holds.Used:
		return "An earlier approval was for one call, and has been used. "
	case !previous.ReviewedAt.IsZero():
		return "An earlier approval is no longer in force. "
	}
	return ""
}

func rejection(h *holds.Hold) string {
	text := fmt.Sprintf("Hold %s was REJECTED by %s", h.ID, cmp.Or(h.Reviewer, "a reviewer"))
	if reason := strings.Join(strings.Fields(h.ReviewReason), " "); reason != "" {
		text += ": " + strings.TrimRight(reason, ".")
	}
	return text + "."
}

func unrecordedAdvice(err error) string {
	return fmt.Sprintf("The hold could not be looked up or recorded (%v), so there is nothing to approve yet. Tell the user, and retry once that is put right.", err)
}
