package call

import (
	"bytes"
	"encoding/json"
	"testing"
)

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		`{"command":["a",1.50,null],"args":["\ud800"],"workdir":"c:\\x"}`, `"*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@\n-x\n"`,
		`{"files":[{"path":"a","edits":[]},"b"],"source":"c"}`, `{"a":1,"a":2}`, `[[1e400,-0]]`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		value, err := Parse(payload)
		if err != nil {
			if Refusal(err).Code == CodeCrashed {
				t.Fatalf("the error is not a refusal: %v", err)
			}
			return
		}
		if !json.Valid(bytes.TrimPrefix(payload, []byte("\uFEFF"))) {
			t.Fatal("accepted what is not JSON")
		}
		written := value.AppendJSON(nil)
		if again, err := ParseLenient(written); err != nil || !bytes.Equal(again.AppendJSON(nil), written) {
			t.Fatalf("%s does not read back as itself (error: %v)", written, err)
		}
		for _, tool := range []string{"Bash", "apply_patch", "editor", "move_file"} {
			if _, err := ReadRequest(&Call{Tool: tool, Input: value}, nil); err != nil && Refusal(err).Code != CodeUnreadable {
				t.Fatal(err)
			}
		}
	})
}
