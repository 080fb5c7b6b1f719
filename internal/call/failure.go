package call

import "fmt"

// A Failure is a reason the gate could not judge a call. Every failure ends as
// a refusal with its code.
type Failure struct {
	Code   Code
	Reason string
}

// Fail returns a Failure. The reason names the cause and the fix.
func Fail(code Code, format string, args ...any) error {
	return &Failure{Code: code, Reason: fmt.Sprintf(format, args...)}
}

func (f *Failure) Error() string { return f.Reason }
