package harness

import (
	"encoding/json"
	"testing"

	"intutic-gate/internal/call"
	"intutic-gate/internal/place"
)

func FuzzDecode(f *testing.F) {
	for _, payload := range samples(f) {
		f.Add([]byte(payload))
	}
	f.Add([]byte(`{"id":1,"tool":"Bash","input":"{\"command\":\"ls\"}","result":{"exitCode":1}}`))
	f.Fuzz(func(t *testing.T, payload []byte) {
		Glimpse(payload).Answer(call.Verdict{Level: call.Block})
		event, err := Decode(payload, elsewhere())
		if (err == nil) != (event.Call != nil) {
			t.Fatalf("call %v with error %v", event.Call, err)
		}
		verdict := call.Verdict{Level: call.Block, Reason: reason}
		switch {
		case err != nil:
			if verdict = call.Refusal(err); verdict.Code == call.CodeCrashed {
				t.Fatalf("the error is not a refusal: %v", err)
			}
		case event.Call.Ran:
			return
		case !place.IsAbs(event.Call.Dir) || event.Call.Tool == "":
			t.Fatalf("got tool %q in folder %q", event.Call.Tool, event.Call.Dir)
		}
		var object struct {
			Decision string
			Cancel   bool
		}
		answer := event.Answer(verdict)
		if err := json.Unmarshal(answer.Stdout, &object); err != nil || object.Decision != "block" || !answer.Refuses && !object.Cancel {
			t.Fatalf("not refused by %+v (error: %v)", answer, err)
		}
	})
}
