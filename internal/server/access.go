package server

import (
	"errors"
	"math"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"intutic-gate/internal/server/ledger"
)

// keyTrust is how long a gate's key is taken without asking the database, and so
// how long it outlives its revocation. A review always asks.
const keyTrust = time.Second

// A keyCache holds only keys that were right, by their secret.
type keyCache struct{ sync.Map }

type cachedKey struct {
	*ledger.Key
	checked time.Time
}

// identify returns the key with this secret, taking on trust an answer up to this old.
func (s *Server) identify(r *http.Request, secret string, now time.Time, trust time.Duration) (*ledger.Key, error) {
	cached, known := s.keys.Load(secret)
	if known && now.Sub(cached.(cachedKey).checked) < trust {
		return cached.(cachedKey).Key, nil
	}
	// Members may share an address, so one's wrong key must not stop the keys that are in use.
	address, _, _ := net.SplitHostPort(r.RemoteAddr)
	if !known {
		if err := s.byAddress.take(address, now, 0); err != nil {
			return nil, err
		}
	}
	ctx, cancel := databaseContext(r)
	defer cancel()
	key, err := s.Ledger.KeyFor(ctx, secret)
	if err == nil {
		s.keys.Store(secret, cachedKey{key, now})
	} else if errors.Is(err, ledger.ErrUnknown) {
		s.keys.Delete(secret)
		_ = s.byAddress.take(address, now, 1) // the next guess is refused
	}
	return key, err
}

// A limiter gives each name an allowance that refills over a minute.
type limiter struct {
	perMinute int
	mutex     sync.Mutex
	// full is when each name's allowance will be whole again.
	full map[string]time.Time
	// swept is when the whole allowances were last forgotten.
	swept time.Time
}

// take spends some of an allowance. It fails with a [tooMany] if none is left.
func (l *limiter) take(name string, now time.Time, requests int) error {
	if l.perMinute == 0 {
		return nil
	}
	each := time.Minute / time.Duration(l.perMinute)
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if now.Sub(l.swept) > time.Minute {
		spent := map[string]time.Time{}
		for name, full := range l.full {
			if full.After(now) {
				spent[name] = full
			}
		}
		l.full, l.swept = spent, now
	}
	owed := max(l.full[name].Sub(now), 0)
	if wait := owed + each - time.Minute; wait > 0 {
		return &tooMany{l.perMinute, wait}
	}
	l.full[name] = now.Add(owed + each*time.Duration(requests))
	return nil
}

type tooMany struct {
	perMinute int
	wait      time.Duration
}

func (t *tooMany) Error() string {
	return "there have been more than " + strconv.Itoa(t.perMinute) + " requests in a minute; try again in " + t.seconds() + " s"
}

func (t *tooMany) seconds() string { return strconv.Itoa(int(math.Ceil(t.wait.Seconds()))) }

// explain returns the status and the words for an error, and sets the headers
// that go with it. What the database said is logged, and not sent.
func (s *Server) explain(w http.ResponseWriter, r *http.Request, err error) (status int, reason string) {
	if refusal, ok := errors.AsType[*ledger.Refusal](err); ok {
		return map[ledger.RefusalKind]int{
			ledger.Invalid: http.StatusBadRequest, ledger.Forbidden: http.StatusForbidden,
			ledger.NotFound: http.StatusNotFound, ledger.Conflict: http.StatusConflict,
		}[refusal.Kind], refusal.Reason
	}
	if limited, ok := errors.AsType[*tooMany](err); ok {
		w.Header().Set("Retry-After", limited.seconds())
		w.Header().Set("X-RateLimit-Limit", strconv.Itoa(limited.perMinute))
		w.Header().Set("X-RateLimit-Remaining", "0")
		w.Header().Set("X-RateLimit-Reset", strconv.FormatInt(s.Now().Add(limited.wait+time.Second).Unix(), 10))
		return http.StatusTooManyRequests, err.Error()
	}
	if large, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return http.StatusRequestEntityTooLarge, "the request is over " + strconv.FormatInt(large.Limit, 10) + " bytes; send less at once"
	}
	if errors.Is(err, ledger.ErrUnknown) {
		return http.StatusUnauthorized, err.Error()
	}
	s.Log.Error("a request failed", "route", r.Pattern, "error", err)
	w.Header().Set("Retry-After", "1")
	return http.StatusServiceUnavailable, "the server could not use its database; try again, and see the server's log if it goes on"
}
