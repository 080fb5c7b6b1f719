package session

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
)

var errRedirected = errors.New("the API answered with a redirect; set ANTHROPIC_BASE_URL to its final address")

// status returns the HTTP status behind an error, or 0.
func status(err error) int {
	if refusal, ok := errors.AsType[*anthropic.Error](err); ok {
		return refusal.StatusCode
	}
	return 0
}

// fatal reports whether asking again cannot help.
func fatal(err error) bool {
	switch code := status(err); code {
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return false
	default:
		return code >= 400 && code < 500 || errors.Is(err, errRedirected)
	}
}

// explained adds the fix to an error that has a usual one.
func explained(err error) error {
	switch status(err) {
	case http.StatusUnauthorized, http.StatusForbidden:
		return fmt.Errorf("%w; check ANTHROPIC_API_KEY", err)
	case http.StatusNotFound:
		return fmt.Errorf("%w; check the session id, and that the key is for its workspace", err)
	}
	return err
}

// retryAfter returns how long a refusal asks the client to wait.
func retryAfter(err error) time.Duration {
	const longest = 5 * time.Minute
	refusal, ok := errors.AsType[*anthropic.Error](err)
	if !ok || refusal.Response == nil {
		return 0
	}
	header, wait := refusal.Response.Header, 0.0
	if millis, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil {
		wait = millis / 1000
	} else if seconds, err := strconv.ParseFloat(header.Get("Retry-After"), 64); err == nil {
		wait = seconds
	} else if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		wait = time.Until(at).Seconds()
	}
	if wait > 0 {
		return time.Duration(min(wait, longest.Seconds()) * float64(time.Second))
	}
	return 0
}

// A backoff gives waits that double from start to limit.
type backoff struct {
	start, limit time.Duration
	failures     int
	last         time.Duration
}

// after returns the wait after a failure. It is up to a fifth short, so that
// sessions that failed together do not come back together.
func (b *backoff) after(err error) time.Duration {
	b.failures++
	b.last = min(max(b.start, 2*b.last), b.limit)
	return max(b.last-rand.N(b.last/5+1), retryAfter(err))
}

func (b *backoff) reset() { b.failures, b.last = 0, 0 }

// sleep reports whether the whole time passed before ctx ended.
func sleep(ctx context.Context, wait time.Duration) bool {
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		return false
	}
}
