package session

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

// historyOf turns words such as "ask:a" or "idle:requires_action:a,b" into events, all of one second.
func historyOf(t *testing.T, words string) []*event {
	t.Helper()
	var events []*event
	for i, word := range strings.Fields(words) {
		part := append(strings.Split(word, ":"), "", "")
		ids, _ := json.Marshal(strings.FieldsFunc(part[2], func(r rune) bool { return r == ',' }))
		id, fields := fmt.Sprint("sevt_", i), map[string]string{
			"ask":        fmt.Sprintf(`"type":"agent.tool_use","evaluated_permission":"ask","session_thread_id":%q`, part[2]),
			"confirm":    fmt.Sprintf(`"type":"user.tool_confirmation","tool_use_id":%q`, part[1]),
			"result":     fmt.Sprintf(`"type":"agent.tool_result","tool_use_id":%q`, part[1]),
			"mcpresult":  fmt.Sprintf(`"type":"agent.mcp_tool_result","mcp_tool_use_id":%q`, part[1]),
			"idle":       fmt.Sprintf(`"type":"session.status_idle","stop_reason":{"type":%q,"event_ids":%s}`, part[1], ids),
			"threadidle": fmt.Sprintf(`"type":"session.thread_status_idle","session_thread_id":%q,"stop_reason":{"event_ids":%s}`, part[1], ids),
			"threadend":  fmt.Sprintf(`"type":"session.thread_status_terminated","session_thread_id":%q`, part[1]),
			"new":        `"type":"session.new_kind","name":7,"result":{},"stop_reason":"x"`,
		}[part[0]]
		if part[0] == "ask" {
			id = part[1]
		}
		e := new(event)
		if err := json.Unmarshal(fmt.Appendf(nil, `{"id":%q,"processed_at":%q,%s}`, id, time.Unix(1e9, 0).Format(time.RFC3339), fields), e); err != nil {
			t.Fatal(word, err)
		}
		events = append(events, e)
	}
	return events
}

func waitingAfter(events []*event) string {
	l := newLedger(false)
	for _, e := range events {
		l.apply(e)
	}
	var ids []string
	for _, p := range l.waiting() {
		ids = append(ids, p.ID)
	}
	return strings.Join(ids, " ")
}

func TestWhichCallsWait(t *testing.T) {
	t.Parallel()
	for words, want := range map[string]string{
		"ask:a new ask:b":                               "a b",
		"ask:a ask:b confirm:a":                         "b",
		"confirm:a ask:a":                               "",
		"ask:a ask:b result:a mcpresult:b":              "",
		"ask:a idle:requires_action:a":                  "a",
		"idle:requires_action:a ask:a":                  "a",
		"ask:a idle:retries_exhausted":                  "a",
		"ask:a idle:end_turn ask:b":                     "b",
		"ask:a idle:budget_reached":                     "",
		"ask:a idle:end_turn idle:requires_action:a":    "a",
		"ask:a confirm:a idle:requires_action:a":        "",
		"ask:a:t1 ask:b:t2 ask:c threadend:t1":          "b c",
		"ask:a:t1 ask:b:t1 threadidle:t1:b":             "b",
		"ask:a:t1 threadidle:t1 idle:requires_action:a": "a",
	} {
		if got := waitingAfter(historyOf(t, words)); got != want {
			t.Errorf("after %s, %q wait; want %q", words, got, want)
		}
	}
}

func TestReadingTheEndOfTheHistoryAgainChangesNothing(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(7, 7))
	for range 500 {
		var words []string
		for asked := 0; len(words) < 16; {
			some, thread := random.IntN(asked+1), random.IntN(2)
			kinds := []string{
				fmt.Sprintf("ask:c%d:t%d", asked, thread), fmt.Sprint("confirm:c", some), fmt.Sprint("idle:requires_action:c", some),
				"idle:end_turn", fmt.Sprintf("threadidle:t%d:c%d", thread, some), fmt.Sprint("threadend:t", thread),
			}
			kind := max(0, random.IntN(len(kinds)+3)-3)
			if words = append(words, kinds[kind]); kind == 0 {
				asked++
			}
		}
		events, from := historyOf(t, strings.Join(words, " ")), random.IntN(len(words))
		if once, again := waitingAfter(events), waitingAfter(slices.Concat(events, events[from:])); once != again {
			t.Fatalf("%q wait, but %q after reading again from %d of %s", once, again, from, words)
		}
	}
}
