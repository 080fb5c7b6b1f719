package controlplane

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"intutic-gate/internal/call"
)

// Codes that a control plane answers with.
const (
	CodeInsufficientScope = "INSUFFICIENT_SCOPE"
	CodeUnavailable       = "GOVERNANCE_UNAVAILABLE"
	CodeInvalidRequest    = "INVALID_REQUEST"
)

// A Problem is the body of an answer that is not a 2xx.
type Problem struct {
	Message        string   `json:"error,omitempty"`
	Code           string   `json:"code,omitempty"`
	Detail         string   `json:"detail,omitempty"`
	RequiredScopes []string `json:"requiredScopes,omitempty"`
	// Reason and DecisionID come from the hook gate only.
	Reason     string `json:"reason,omitempty"`
	DecisionID string `json:"decisionId,omitempty"`
}

// A StatusError is an answer that is not a 2xx.
type StatusError struct {
	Status int
	Problem
	RetryAfter time.Duration
}

// HasStatus reports whether err is an answer with one of these HTTP statuses.
func HasStatus(err error, statuses ...int) bool {
	answer, ok := errors.AsType[*StatusError](err)
	return ok && slices.Contains(statuses, answer.Status)
}

// KeyRefused reports whether err is an answer that no retry with the same key will change.
func KeyRefused(err error) bool { return HasStatus(err, http.StatusUnauthorized, http.StatusForbidden) }

// RetryDelay returns the usual delay after err, or the longer one that the server asked for.
func RetryDelay(err error, usual time.Duration) time.Duration {
	const longestAsked = 5 * time.Minute
	if answer, ok := errors.AsType[*StatusError](err); ok {
		return max(usual, min(answer.RetryAfter, longestAsked))
	}
	return usual
}

func (c *Client) statusError(response *http.Response, body []byte) *StatusError {
	e := &StatusError{Status: response.StatusCode, RetryAfter: retryAfter(response.Header.Get("Retry-After"))}
	if json.Unmarshal(body, &e.Problem) != nil {
		// The code decides a verdict, whatever is wrong with the fields beside it.
		object, _ := call.ParseLenient(body)
		e.Problem = Problem{Code: object.Get("code").Text()}
	}
	for _, text := range [...]*string{&e.Message, &e.Detail, &e.Reason} {
		*text = c.account.WithoutKey(*text)
	}
	return e
}

func (e *StatusError) Error() string {
	text := fmt.Sprintf("the control plane answered %d %s", e.Status, http.StatusText(e.Status))
	if said := cmp.Or(e.Detail, e.Reason, e.Message); said != "" && said != http.StatusText(e.Status) {
		text += ": " + call.Shorten(said, 300)
	}
	switch {
	case e.Code == CodeInsufficientScope:
		text += "; the user needs a key with the scope " + call.Shorten(cmp.Or(strings.Join(e.RequiredScopes, " or "), "for this route"), 200)
	case e.Status == http.StatusUnauthorized:
		text += "; the key is wrong or revoked, so the user must run `intutic-gate login`"
	case e.Status/100 == 3:
		text += "; a key follows no redirect, so control-plane-url must be the final address"
	}
	return text
}
