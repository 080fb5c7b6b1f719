package workflow

import (
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/call"
)

// The log's JSON is read and written by hand: the post-tool hook does so after
// every call, and setting up reflection would cost more than the rest of its work.
const logVersion = 1

func decodeLog(text []byte) (runs []testRecord) {
	stored, _ := call.Parse(text)
	if version, _ := stored.Get("v").Int(); version != logVersion {
		return nil
	}
	for item := range stored.Get("runs").Items() {
		run := testRecord{
			Root: item.Get("root").Text(), Result: Result(item.Get("result").Text()), UseID: item.Get("useId").Text(),
			ChangedBy: item.Get("changedBy").Text(), Later: item.Get("later").IsTrue(),
		}
		for path := range item.Get("changed").Items() {
			run.Changed = append(run.Changed, path.Text())
		}
		run.At, _ = time.ParseInLocation(time.RFC3339, item.Get("at").Text(), time.UTC) // no time is long ago
		runs = append(runs, run)
	}
	return runs
}

func encodeLog(runs []testRecord) []byte {
	out := []byte(`{"v":` + strconv.Itoa(logVersion) + `,"runs":[`)
	add := func(before, text string) {
		out, _ = jsontext.AppendQuote(append(out, before...), text) // what is not UTF-8 is replaced
	}
	comma := func(i int) string { return ","[:min(i, 1)] }
	for i, run := range runs {
		add(comma(i)+`{"root":`, run.Root)
		add(`,"result":`, string(run.Result))
		add(`,"at":`, run.At.UTC().Format(time.RFC3339Nano))
		add(`,"useId":`, run.UseID)
		add(`,"changedBy":`, run.ChangedBy)
		out = append(out, `,"later":`+strconv.FormatBool(run.Later)+`,"changed":[`...)
		for j, path := range run.Changed {
			add(comma(j), path)
		}
		out = append(out, "]}"...)
	}
	return append(out, "]}"...)
}
