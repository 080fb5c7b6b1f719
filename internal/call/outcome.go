package call

// A Status says how a call that has run ended.
type Status int

const (
	// Unknown is for a report that does not say, and for a command that has only
	// been started. It must never be taken for a pass.
	Unknown Status = iota
	// Passed is a command that exited 0, or another tool that reported no error.
	Passed
	// Failed is any other exit code, an error, an interruption or a time-out.
	Failed
)

func (s Status) String() string { return [...]string{"unknown", "passed", "failed"}[s] }

// MarshalText writes the status by its name.
func (s Status) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// An Outcome is what the report of a call says of its end.
type Outcome struct {
	Status Status
	// ExitCode is nil where the report gives none.
	ExitCode *int
	// Output is what the tool gave back, as text or else as JSON. It may hold
	// secrets, so only its length and hash may be stored.
	Output string
}

// Exited returns the outcome of a command that ended with an exit code.
func Exited(code int, output string) Outcome {
	if code == 0 {
		return Outcome{Status: Passed, ExitCode: &code, Output: output}
	}
	return Outcome{Status: Failed, ExitCode: &code, Output: output}
}
