package journal

import (
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// appendKey starts an object's member.
func appendKey(b []byte, key string) []byte {
	if len(b) == 0 || b[len(b)-1] != '{' {
		b = append(b, ',')
	}
	return append(append(append(b, '"'), key...), `":`...)
}

func appendString(b []byte, text string) []byte {
	b, _ = jsontext.AppendQuote(b, text) // the only error is invalid UTF-8, which it replaces
	return b
}

// appendText, appendFlag and appendList leave out a member that is empty.
func appendText(b []byte, key, text string) []byte {
	if text == "" {
		return b
	}
	return appendString(appendKey(b, key), text)
}

func appendFlag(b []byte, key string, set bool) []byte {
	if !set {
		return b
	}
	return append(appendKey(b, key), "true"...)
}

func appendList[T any](b []byte, key string, items []T, appendItem func([]byte, T) []byte) []byte {
	if len(items) == 0 {
		return b
	}
	b = append(appendKey(b, key), '[')
	for _, item := range items {
		b = append(appendItem(b, item), ',')
	}
	return append(b[:len(b)-1], ']')
}

func appendReading(b []byte, r Reading) []byte {
	b = appendString(appendKey(appendString(append(b, `{"server":`...), r.Server), "tool"), r.Tool)
	return append(appendFlag(appendFlag(b, "configured", r.Configured), "mayBeCut", r.MayBeCut), '}')
}

func appendFinding(b []byte, f Finding) []byte {
	return append(appendString(appendKey(appendString(append(b, `{"ruleId":`...), f.RuleID), "level"), f.Level), '}')
}

func appendResult(b []byte, r Result) []byte {
	b = appendString(append(b, `{"status":`...), r.Status)
	if r.ExitCode != nil {
		b = strconv.AppendInt(appendKey(b, "exitCode"), int64(*r.ExitCode), 10)
	}
	return append(appendText(b, "output", r.Output), '}')
}
