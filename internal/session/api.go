package session

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"
)

// An Account says how to reach the API.
type Account struct {
	// BaseURL is "" for Anthropic's own address.
	BaseURL string
	Key     string
	// WorkspaceID is needed only with a key that spans workspaces.
	WorkspaceID string
}

// An api makes the confirmer's requests, each of them once. The SDK's own
// retries would send a confirmation again whose reply was lost.
type api struct {
	sessions anthropic.BetaSessionService
	client   *http.Client
	timeout  time.Duration
}

// newAPI makes no SDK client, which would link every other service into the gate.
func newAPI(account Account, timeout time.Duration) *api {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	// Over HTTP/2 all requests share a connection, so a dead one has to be found and closed.
	transport.HTTP2 = &http.HTTP2Config{SendPingTimeout: timeout, PingTimeout: timeout}
	// A redirected POST becomes a GET, whose success would pass for the confirmation's.
	client := &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return errRedirected }}
	options := []option.RequestOption{option.WithEnvironmentProduction(), option.WithHTTPClient(client), option.WithAPIKey(account.Key), option.WithMaxRetries(0)}
	if account.BaseURL != "" {
		options = append(options, option.WithBaseURL(account.BaseURL))
	}
	if account.WorkspaceID != "" {
		options = append(options, option.WithHeader("anthropic-workspace-id", account.WorkspaceID))
	}
	return &api{sessions: anthropic.NewBetaSessionService(options...), client: client, timeout: timeout}
}

// request runs one of the SDK's methods, and decodes the reply into a type of our own.
func (a *api) request(ctx context.Context, into any, send func(context.Context, option.RequestOption) error) error {
	ctx, cancel := context.WithTimeout(ctx, a.timeout)
	defer cancel()
	var body []byte
	err := send(ctx, option.WithResponseBodyInto(&body))
	if errors.Is(err, context.DeadlineExceeded) {
		a.client.CloseIdleConnections() // they are likely to be as dead as this one
		return fmt.Errorf("no reply within %s", a.timeout)
	}
	if err != nil {
		return err
	}
	if err := json.Unmarshal(body, into); err != nil {
		return fmt.Errorf("the reply is not the API's JSON: %w", err)
	}
	return nil
}

func (a *api) session(ctx context.Context, id string) (*state, error) {
	s := new(state)
	return s, a.request(ctx, s, func(ctx context.Context, into option.RequestOption) error {
		_, err := a.sessions.Get(ctx, id, anthropic.BetaSessionGetParams{}, into)
		return err
	})
}

// eachListed visits the items of every page until visit returns false. An empty page is not the end.
func eachListed[T any](ctx context.Context, a *api, list func(ctx context.Context, page string, into option.RequestOption) error, visit func(*T) bool) error {
	for cursor := ""; ; {
		var page struct {
			Data []T    `json:"data"`
			Next string `json:"next_page"`
		}
		if err := a.request(ctx, &page, func(ctx context.Context, into option.RequestOption) error { return list(ctx, cursor, into) }); err != nil {
			return err
		}
		for i := range page.Data {
			if !visit(&page.Data[i]) {
				return nil
			}
		}
		switch page.Next {
		case "":
			return nil
		case cursor:
			return errors.New("the list names one page as its own next page")
		}
		cursor = page.Next
	}
}

// A query selects events.
type query struct {
	types []string
	// since is zero for the whole history.
	since       time.Time
	newestFirst bool
	limit       int
}

func (a *api) eachEvent(ctx context.Context, id string, q query, visit func(*event) bool) error {
	params := anthropic.BetaSessionEventListParams{Limit: anthropic.Int(int64(q.limit)), Order: anthropic.BetaSessionEventListParamsOrderAsc}
	for _, name := range q.types {
		params.Types = append(params.Types, anthropic.BetaManagedAgentsSessionEventType(name))
	}
	if !q.since.IsZero() {
		params.CreatedAtGte = anthropic.Time(q.since)
	}
	if q.newestFirst {
		params.Order = anthropic.BetaSessionEventListParamsOrderDesc
	}
	return eachListed(ctx, a, func(ctx context.Context, page string, into option.RequestOption) error {
		if page != "" {
			params.Page = anthropic.String(page)
		}
		_, err := a.sessions.Events.List(ctx, id, params, into)
		return err
	}, visit)
}

// eachOpenSession visits the sessions made after since that can have a call waiting.
func (a *api) eachOpenSession(ctx context.Context, since time.Time, visit func(*state) bool) error {
	params := anthropic.BetaSessionListParams{Statuses: []string{"idle", "running"}, CreatedAtGte: anthropic.Time(since)}
	return eachListed(ctx, a, func(ctx context.Context, page string, into option.RequestOption) error {
		if page != "" {
			params.Page = anthropic.String(page)
		}
		_, err := a.sessions.List(ctx, params, into)
		return err
	}, visit)
}

func (a *api) send(ctx context.Context, id string, confirmations []Confirmation) error {
	var params anthropic.BetaSessionEventSendParams
	for _, c := range confirmations {
		one := anthropic.BetaManagedAgentsUserToolConfirmationEventParams{
			ToolUseID: c.ToolUseID, Result: anthropic.BetaManagedAgentsUserToolConfirmationEventParamsResult(c.Result),
		}
		if c.DenyMessage != "" {
			one.DenyMessage = anthropic.String(c.DenyMessage)
		}
		params.Events = append(params.Events, anthropic.BetaManagedAgentsEventParamsUnion{OfUserToolConfirmation: &one})
	}
	return a.request(ctx, new(struct{}), func(ctx context.Context, into option.RequestOption) error {
		_, err := a.sessions.Events.Send(ctx, id, params, into)
		return err
	})
}

// stream opens the session's stream, which fails once no byte has come for
// silence, if that is not 0. A heartbeat counts.
func (a *api) stream(ctx context.Context, id string, silence time.Duration) (*ssestream.Stream[event], error) {
	var response *http.Response
	opened := a.sessions.Events.StreamEvents(ctx, id, anthropic.BetaSessionEventStreamParams{},
		option.WithResponseBodyInto(&response), option.WithStreamIdleTimeout(silence))
	if err := opened.Err(); err != nil {
		return nil, err
	}
	return ssestream.NewStream[event](ssestream.NewDecoder(response), nil), nil
}
