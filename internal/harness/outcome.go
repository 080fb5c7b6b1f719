package harness

import (
	"strconv"
	"strings"

	"intutic-gate/internal/call"
)

// readOutcome asks the dialect how the call ended. A report that a tool
// returned does not show that its command passed: that takes an exit code.
func (d *draft) readOutcome(from dialect, payload *call.Value) {
	d.Outcome = from.outcome(payload, d.isShell())
	started := d.isShell() && d.Input.Get("run_in_background", "is_background", "isBackground", "background").IsTrue()
	if started && d.Outcome.Status == call.Passed {
		d.Outcome = call.Outcome{Output: d.Outcome.Output}
	}
}

func failed(result *call.Value) call.Outcome {
	return call.Outcome{Status: call.Failed, Output: outputOf(result)}
}

// returned is the outcome of a tool that gave a result and no exit code.
func returned(result *call.Value, shell bool) call.Outcome {
	switch {
	case result.Get("isError", "is_error").IsTrue():
		return failed(result)
	case shell || result == nil:
		return call.Outcome{Output: outputOf(result)}
	}
	return call.Outcome{Status: call.Passed, Output: outputOf(result)}
}

// exitedOr goes by an exit code, if the value is one.
func exitedOr(code *call.Value, otherwise call.Outcome) call.Outcome {
	if n, ok := code.Int(); ok && (n != 0 || otherwise.Status != call.Failed) {
		return call.Exited(n, otherwise.Output)
	}
	return otherwise
}

func outputOf(result *call.Value) string {
	if result == nil || result.IsString() {
		return result.Text()
	}
	return string(result.AppendJSON(nil))
}

// codeAfter reads the number that follows the label on the first line of text.
func codeAfter(label, text string) (int, bool) {
	rest, labelled := strings.CutPrefix(text, label)
	number, _, _ := strings.Cut(rest, "\n")
	code, err := strconv.Atoi(strings.TrimSpace(number))
	return code, labelled && err == nil
}

func cutLastLine(text string) (before, last string) {
	text = strings.TrimRight(text, "\r\n")
	at := strings.LastIndexByte(text, '\n') + 1
	return text[:at], text[at:]
}
