package call

import (
	"strings"
	"testing"
)

func TestSerialisedFormIsJavaScripts(t *testing.T) {
	t.Parallel()
	for given, want := range map[string]string{
		"\uFEFF{ \"b\" : 1,\r\n \"a\" : [ true, null ] }":   `{"b":1,"a":[true,null]}`,
		`"\u003c\u00e9\/\u2028\n\u0001"`:                    "\"<é/\u2028\\n\\u0001\"",
		`[1.0, -0, 1e21, 1E2, 1e400, 12345678901234567890]`: `[1,0,1e+21,100,null,12345678901234567890]`,
		`"\ud800"`: "\"\uFFFD\"",
	} {
		value, err := Parse([]byte(given))
		if got := string(value.AppendJSON(nil)); err != nil || got != want {
			t.Errorf("%s: got %s, error %v; want %s", given, got, err, want)
		}
	}
}

func TestBadPayloadsNameTheirFault(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		payload string
		code    Code
		cause   string
	}{
		{" \n", CodeUnreadable, "empty"},
		{`{"a":`, CodeUnreadable, "cut off"},
		{`{"a":1,"a":2}`, CodeUnreadable, `"a" appears twice`},
		{`{} {}`, CodeUnreadable, "--batch"},
		{`{a:1}`, CodeUnreadable, "not JSON at byte 1"},
		{strings.Repeat("[", 10_000), CodeUnreadable, "nested"},
		{"[" + strings.Repeat("0,", MaxInput) + "0]", CodeTooLarge, "values"},
		{strings.Repeat(" ", MaxPayload+1), CodeTooLarge, "bytes"},
	} {
		_, err := Parse([]byte(c.payload))
		if err == nil || Refusal(err).Code != c.code || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%.20q: got %v, want %s with %q", c.payload, err, c.code, c.cause)
		}
	}
}

func TestInputFitsUpToTheExactLimit(t *testing.T) {
	t.Parallel()
	const frame = len(`{"a":""}`)
	for text, want := range map[string]bool{
		strings.Repeat("x", MaxInput-frame):          true,
		strings.Repeat("x", MaxInput-frame+1):        false,
		strings.Repeat("\n", (MaxInput-frame)/2):     true,
		strings.Repeat("\x01", (MaxInput-frame)/6+1): false,
	} {
		if c := (Call{Input: NewObject(NewString(text).Named("a"))}); c.InputFits() != want {
			t.Errorf("%d × %q: want %v", len(text), text[0], want)
		}
	}
}

func TestCleanedVerdictIsSafeToPrint(t *testing.T) {
	t.Parallel()
	v := Verdict{Reason: "a\x1b[2J key", Scope: Scope{Paths: append(make([]string, 1), strings.Repeat("é", 300), "b\nkey")}}
	v = v.Cleaned(func(text string) string { return strings.ReplaceAll(text, "key", "***") })
	if v.Reason != "a␛[2J ***" || len(v.Scope.Paths) != 2 || len([]rune(v.Scope.Paths[0])) != 256 || v.Scope.Paths[1] != "b***" {
		t.Errorf("got %+v", v)
	}
}
