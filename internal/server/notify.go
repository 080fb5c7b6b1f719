package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"intutic-gate/internal/call"
	"intutic-gate/internal/server/ledger"
	"intutic-gate/internal/server/page"
)

// announcer returns nil for a server that posts nothing.
func announcer[T any](s *Server, word func(*T) string) ledger.Announcer[T] {
	if s.NotifyURL == "" {
		return nil
	}
	return word
}

// quoted puts a member's or a gate's text in a code span, where it mentions nobody and links nowhere.
func quoted(text string) string {
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "`", "'")
	return "`" + escape.Replace(call.Printable(call.Shorten(text, 300))) + "`"
}

// holdNotice leaves out the arguments: a channel has more readers than the page has.
func (s *Server) holdNotice(h *ledger.Hold) string {
	text := fmt.Sprintf("A %s call by %s is held by the rule %s", quoted(h.Tool), quoted(h.Member), quoted(h.RuleID))
	if h.Context.Rule != "" {
		text += ": " + quoted(h.Context.Rule)
	}
	return text + fmt.Sprintf("\nReview %s at %s", quoted(h.HoldID), s.PublicURL+page.PathHold+h.EntryID)
}

func (s *Server) planNotice(p *ledger.Plan) string {
	return fmt.Sprintf("A plan by %s waits for approval.\nReview it at %s", quoted(p.CreatedBy), s.PublicURL+page.PathPlan+p.ID)
}

func (s *Server) gateNotice(g *ledger.Gate) string {
	news := "is reporting again"
	if g.Silent {
		news = "has been silent since " + g.LastSeen.Format("2006-01-02 15:04 UTC")
	}
	return fmt.Sprintf("The %s gate of %s %s.\n%s", quoted(g.Harness), quoted(g.Member), news, s.PublicURL+page.PathGates)
}

func (s *Server) sweepGates(ctx context.Context) error {
	return s.Ledger.SweepGates(ctx, announcer(s, s.gateNotice))
}

// deliverNotices posts those that are due. One that fails is tried again after
// 2 s, then 4 s and so on, for about nine hours.
func (s *Server) deliverNotices(ctx context.Context) error {
	const mostAttempts, patience = 15, 10 * time.Second
	// A post under way is finished, so that a stop does not have it sent twice.
	lasting := context.WithoutCancel(ctx)
	for ctx.Err() == nil {
		notice, err := s.Ledger.ClaimNotice(ctx, 3*patience)
		if notice == nil || err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(lasting, 2*patience)
		failure := s.post(ctx, notice.Text, patience)
		if failure != nil {
			s.Log.Error("posting to --notify-url failed", "error", failure, "attempt", notice.Attempts, "of", mostAttempts)
		}
		if failure != nil && notice.Attempts < mostAttempts {
			err = s.Ledger.PostponeNotice(ctx, notice, time.Second<<notice.Attempts)
		} else {
			err = s.Ledger.DropNotice(ctx, notice)
		}
		if cancel(); failure != nil || err != nil {
			return err
		}
	}
	return nil
}

func (s *Server) post(ctx context.Context, text string, timeout time.Duration) error {
	body := encodeJSON(struct {
		Text string `json:"text"`
	}{text})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.NotifyURL, bytes.NewReader(body))
	if err != nil {
		return errors.New("the URL is not valid")
	}
	request.Header.Set("Content-Type", "application/json")
	client := http.Client{Timeout: timeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err // the URL of a webhook is its secret
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return errors.New("it answered " + response.Status)
	}
	return nil
}
