package session

import (
	"strings"

	"intutic-gate/internal/secrets"
)

// redact takes the credentials out of text. A proxy's error may repeat the key, whatever its shape.
func (c *Confirmer) redact(text string) string {
	const shortestKey = 8
	if len(c.Account.Key) >= shortestKey {
		text = strings.ReplaceAll(text, c.Account.Key, "[the API key]")
	}
	return secrets.Redact(text)
}

// A redactedError is an error whose text is fit to print.
type redactedError struct {
	cause error
	text  string
}

func (e redactedError) Error() string { return e.text }
func (e redactedError) Unwrap() error { return e.cause }
