package server

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"intutic-gate/internal/server/ledger"
	"intutic-gate/internal/server/page"
)

// contentPolicy admits no script at all, and nothing from another origin.
const contentPolicy = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

const (
	cookieName  = "intutic_gate_sign_in"
	largestForm = 64 << 10
)

// A visit is a request by a person who has signed in.
type visit struct {
	*http.Request
	page.Frame
	token string
}

func (s *Server) addPages() error {
	crossOrigin := http.NewCrossOriginProtection()
	// A proxy may give the request another Host than the browser asked for.
	if err := crossOrigin.AddTrustedOrigin(s.PublicURL); err != nil {
		return err
	}
	handle := func(pattern string, handler func(context.Context, http.ResponseWriter, *http.Request) error) {
		s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			ctx, cancel := databaseContext(r)
			defer cancel()
			header := w.Header()
			header.Set("Content-Security-Policy", contentPolicy)
			header.Set("X-Content-Type-Options", "nosniff")
			header.Set("Referrer-Policy", "same-origin")
			header.Set("Cache-Control", "no-store")
			r.Body = http.MaxBytesReader(w, r.Body, largestForm)
			var err error
			switch {
			case crossOrigin.Check(r) != nil:
				err = ledger.Refuse(ledger.Forbidden, "this form came from another site, so nothing was changed")
			case r.ParseForm() != nil:
				err = invalid("the form is too large or damaged; go back and try again")
			default:
				err = handler(ctx, w, r)
			}
			if err != nil {
				s.writeProblemPage(w, r, err)
			}
		})
	}
	view := func(path string, draw func(context.Context, *visit) (string, error)) {
		handle("GET "+path, func(ctx context.Context, w http.ResponseWriter, r *http.Request) error {
			v, err := s.visit(ctx, r)
			if err != nil {
				return err
			}
			if err := s.fillFrame(ctx, &v.Frame); err != nil {
				return err
			}
			html, err := draw(ctx, v)
			if err == nil {
				writeHTML(w, http.StatusOK, html)
			}
			return err
		})
	}
	action := func(path string, act func(context.Context, *visit) (next string, err error)) {
		handle("POST "+path, func(ctx context.Context, w http.ResponseWriter, r *http.Request) error {
			v, err := s.visit(ctx, r)
			if err != nil {
				return err
			}
			if subtle.ConstantTimeCompare([]byte(r.PostForm.Get("csrf")), []byte(v.CSRF)) != 1 {
				return ledger.Refuse(ledger.Forbidden, "this form is not from your current sign-in, so nothing was changed; reload the page and try again")
			}
			next, err := act(ctx, v)
			if err == nil {
				http.Redirect(w, r, next, http.StatusSeeOther)
			}
			return err
		})
	}
	asset := func(path, kind, content string) {
		handle("GET "+path, func(_ context.Context, w http.ResponseWriter, _ *http.Request) error {
			w.Header().Set("Content-Type", kind)
			w.Header().Set("Cache-Control", "max-age=300")
			_, _ = io.WriteString(w, content) // the client has gone
			return nil
		})
	}

	view(page.PathQueue+"{$}", s.queuePage)
	view(page.PathHold+"{id}", s.holdPage)
	view(page.PathPlan+"{id}", s.planPage)
	view(page.PathDecisions, s.decisionsPage)
	view(page.PathMCP, s.mcpPage)
	view(page.PathGates, s.gatesPage)
	action(page.PathHold+"{id}", s.submitHoldReview)
	action(page.PathPlan+"{id}", s.submitPlanReview)
	action(page.PathMCP, s.submitMCPReview)
	action(page.PathSignOut, func(ctx context.Context, v *visit) (string, error) {
		return page.PathSignIn, s.Ledger.SignOut(ctx, v.token)
	})
	asset(page.PathStyle, "text/css; charset=utf-8", page.Style)
	asset(page.PathIcon, "image/svg+xml", page.Icon)
	handle("GET "+page.PathSignIn, func(_ context.Context, w http.ResponseWriter, r *http.Request) error {
		writeHTML(w, http.StatusOK, page.SignIn(r.Form.Get("next"), ""))
		return nil
	})
	handle("POST "+page.PathSignIn, s.signIn)
	handle("/", func(context.Context, http.ResponseWriter, *http.Request) error {
		return ledger.Refuse(ledger.NotFound, "there is no such page")
	})
	return nil
}

func (s *Server) visit(ctx context.Context, r *http.Request) (*visit, error) {
	cookie, err := r.Cookie(cookieName)
	if err != nil {
		return nil, ledger.ErrUnknown
	}
	key, err := s.Ledger.SignedIn(ctx, cookie.Value)
	if err != nil {
		return nil, err
	}
	// Only the holder of the cookie can work out this token, on whichever replica.
	frame := page.Frame{Key: key, Now: s.Now(), CSRF: fmt.Sprintf("%x", sha256.Sum256([]byte("csrf "+cookie.Value)))}
	return &visit{r, frame, cookie.Value}, s.byKey.take(key.ID, frame.Now, 1)
}

func (s *Server) signIn(ctx context.Context, w http.ResponseWriter, r *http.Request) error {
	next := r.PostForm.Get("next")
	key, err := s.identify(r, strings.TrimSpace(r.PostForm.Get("key")), s.Now(), 0)
	if errors.Is(err, ledger.ErrUnknown) {
		writeHTML(w, http.StatusUnauthorized, page.SignIn(next, "That key is wrong, or has been revoked."))
		return nil
	}
	if err == nil {
		err = s.byKey.take(key.ID, s.Now(), 1)
	}
	if err != nil {
		return err
	}
	token, err := s.Ledger.SignIn(ctx, key)
	if err != nil {
		return err
	}
	// Lax, so that the link in a notification opens signed in.
	http.SetCookie(w, &http.Cookie{
		Name: cookieName, Value: token, Path: "/", MaxAge: int(ledger.SignInLifetime.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: r.TLS != nil || strings.HasPrefix(r.Header.Get("Origin"), "https:") || r.Header.Get("X-Forwarded-Proto") == "https",
	})
	http.Redirect(w, r, ownPage(next), http.StatusSeeOther)
	return nil
}

// ownPage returns next if that is on this site, and else the queue.
func ownPage(next string) string {
	target, err := url.Parse(next)
	if err != nil || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.Contains(next, `\`) {
		return page.PathQueue
	}
	return target.String()
}

func writeHTML(w http.ResponseWriter, status int, html string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, html) // the client has gone
}

func (s *Server) writeProblemPage(w http.ResponseWriter, r *http.Request, err error) {
	switch status, reason := s.explain(w, r, err); {
	case status != http.StatusUnauthorized:
		writeHTML(w, status, page.Problem(http.StatusText(status), reason))
	case r.URL.Path == page.PathSignOut || r.URL.RequestURI() == page.PathQueue:
		http.Redirect(w, r, page.PathSignIn, http.StatusSeeOther)
	default:
		http.Redirect(w, r, page.PathSignIn+"?next="+url.QueryEscape(r.URL.RequestURI()), http.StatusSeeOther)
	}
}
