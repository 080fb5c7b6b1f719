package harness

import (
	"strconv"
	"time"

	"intutic-gate/internal/call"
)

// stampID stands in for the id of a call whose harness gives it none. Such a
// harness stamps a call once for all its hooks, in milliseconds or as text.
func stampID(payload *call.Value) string {
	stamp := payload.Get("timestamp")
	if at, err := time.Parse(time.RFC3339, stamp.Text()); err == nil {
		return strconv.FormatInt(at.UnixMilli(), 10)
	}
	if millis, ok := stamp.Int(); ok {
		return strconv.Itoa(millis)
	}
	return ""
}
