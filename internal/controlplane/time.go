package controlplane

import "time"

// A Time is written in UTC with milliseconds, the one form that every SDK reads.
// Text that is not a time with a zone reads as the zero Time, which is long past.
type Time time.Time

// Std returns the time as the standard library's type.
func (t Time) Std() time.Time { return time.Time(t) }

// IsZero reports whether the time is missing.
func (t Time) IsZero() bool { return t.Std().IsZero() }

func (t Time) String() string { return t.Std().UTC().Format("2006-01-02T15:04:05.000Z") }

// MarshalText writes the time as String does.
func (t Time) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText never fails, so that one bad row does not cost a whole list.
func (t *Time) UnmarshalText(text []byte) error {
	parsed, _ := time.Parse(time.RFC3339, string(text))
	*t = Time(parsed)
	return nil
}
