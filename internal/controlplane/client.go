package controlplane

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const maxAnswer = 8 << 20

// A Client makes one request a method, and never retries. It is safe for concurrent use.
type Client struct {
	account Account
	timeout time.Duration
	http    *http.Client
}

// NewClient returns a client whose every request ends within timeout.
func NewClient(account Account, timeout time.Duration) *Client {
	transport := &http.Transport{IdleConnTimeout: 30 * time.Second}
	// A proxy only tunnels https. It would read the key of a plain request.
	if strings.HasPrefix(account.URL, "https:") {
		transport.Proxy = http.ProxyFromEnvironment
	}
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{account: account, timeout: timeout, http: &http.Client{Transport: transport, CheckRedirect: stay}}
}

// WithTimeout returns the same client with another time-out.
func (c *Client) WithTimeout(timeout time.Duration) *Client {
	return &Client{account: c.account, timeout: timeout, http: c.http}
}

// Account returns whom the client speaks to, and as whom.
func (c *Client) Account() Account { return c.account }

// WireID fits a session id or a harness name into the 64 characters that servers take.
func WireID(id string) string {
	if len(id) <= 2*sha256.Size {
		return id
	}
	sum := sha256.Sum256([]byte(id))
	return hex.EncodeToString(sum[:])
}

// A request is one use of a route.
type request struct {
	route string
	id    string // for the route's {id}
	query url.Values
	body  any
}

func (c *Client) inWorkspace() url.Values { return url.Values{"workspaceId": {c.account.WorkspaceID}} }

// do decodes a 2xx answer into answer. Any other status is a *StatusError.
func (c *Client) do(ctx context.Context, r request, answer any) error {
	body, err := c.fetch(ctx, r)
	if err != nil {
		return err
	}
	if jsontext.Value(body).Kind() == jsontext.KindNull || json.Unmarshal(body, answer, jsontext.AllowInvalidUTF8(true)) != nil {
		return c.garbled()
	}
	return nil
}

func (c *Client) garbled() error {
	return fmt.Errorf("%s did not answer as a control plane does; check control-plane-url", c.account.URL)
}

func (c *Client) fetch(ctx context.Context, r request) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	outgoing, err := c.newRequest(ctx, r)
	if err != nil {
		return nil, err
	}
	response, err := c.http.Do(outgoing)
	if err != nil {
		return nil, c.unreachable(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer+1))
	switch {
	case response.StatusCode/100 != 2:
		return nil, c.statusError(response, body)
	case err != nil:
		return nil, c.unreachable(err)
	case len(body) > maxAnswer:
		return nil, fmt.Errorf("the answer of %s is over the limit of %d MiB", c.account.URL, maxAnswer>>20)
	}
	return body, nil
}

func (c *Client) newRequest(ctx context.Context, r request) (*http.Request, error) {
	method, path, _ := strings.Cut(r.route, " ")
	if strings.Contains(path, "{id}") && strings.Trim(r.id, ".") == "" {
		return nil, fmt.Errorf("%q is not an id", r.id)
	}
	address := c.account.URL + strings.Replace(path, "{id}", url.PathEscape(r.id), 1)
	if len(r.query) > 0 {
		address += "?" + r.query.Encode()
	}
	var body []byte
	if r.body != nil {
		var err error
		if body, err = json.Marshal(r.body, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)); err != nil {
			return nil, err
		}
	}
	outgoing, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if c.account.Key != "" {
		outgoing.Header.Set("Authorization", "Bearer "+c.account.Key)
	}
	outgoing.Header.Set("Accept", "application/json")
	outgoing.Header.Set("User-Agent", "intutic-gate")
	if body != nil {
		outgoing.Header.Set("Content-Type", "application/json")
	}
	if c.account.WorkspaceID != "" {
		outgoing.Header.Set("X-Workspace-Id", c.account.WorkspaceID)
	}
	return outgoing, nil
}

func (c *Client) unreachable(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("the control plane at %s did not answer in time", c.account.URL)
	}
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	return fmt.Errorf("the control plane at %s cannot be reached: %w", c.account.URL, err)
}

func retryAfter(header string) time.Duration {
	if when, err := http.ParseTime(header); err == nil {
		return max(time.Until(when), 0)
	}
	seconds, _ := strconv.ParseUint(header, 10, 16) // 0 if it is no number, and the largest if it is too large
	return time.Duration(seconds) * time.Second
}
