package eval

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/atomicfile"
	"intutic-gate/internal/controlplane"
	"intutic-gate/internal/place"
	"intutic-gate/internal/secrets"
)

const (
	// registerTTL is how long fetched rules serve before the control plane is asked again.
	registerTTL = 30 * time.Second
	// registerRetry is the same after a failure, where there are rules to go on with.
	registerRetry = 5 * time.Second
)

// A register is the last SOP rules that the control plane gave. It does not change once it is shared.
type register struct {
	Rules []controlplane.SOPRule `json:"rules"`
	Mode  string                 `json:"interventionMode"`
	// Fetched is zero if no answer was ever good.
	Fetched time.Time `json:"fetched"`
	// Asked is the time of the last attempt, and Problem why that failed.
	Asked   time.Time `json:"asked"`
	Problem string    `json:"problem,omitempty"`
	// Key is the fingerprint of the key that asked, since rules are filtered by its role.
	Key string `json:"key"`

	compiled sync.Map // of a source to its *pattern.Regexp
}

func registerDir(stateDir string) string { return stateDir + "/register" }

// registerFile has the format's version in its name, so no release touches another's cache.
func (g *Gate) registerFile() string {
	return registerDir(g.config.StateDir) + "/" + g.config.Remote.Client.Account().Label() + ".v1.json"
}

func (g *Gate) isFresh(r *register) bool {
	ttl := registerTTL
	if r.Problem != "" {
		ttl = registerRetry
	}
	age := g.config.Now().Sub(r.Asked)
	return !r.Fetched.IsZero() && 0 <= age && age < ttl && r.Key == g.config.Remote.Client.Account().KeyFingerprint()
}

// knownRegister returns the newest rules that need no request.
func (g *Gate) knownRegister(c *Call) *register {
	if c.remote.register == nil {
		c.remote.register = g.cachedRegister()
	}
	return c.remote.register
}

func (g *Gate) cachedRegister() *register {
	const maxCache = 16 << 20
	held := g.remote.register.Load()
	if held != nil && g.isFresh(held) {
		return held
	}
	stored := new(register)
	if text, err := place.LocalDisk().ReadFile(g.registerFile(), maxCache); err != nil || json.Unmarshal([]byte(text), stored) != nil {
		stored = new(register)
	}
	if held != nil && !stored.Fetched.After(held.Fetched) {
		return held
	}
	g.remote.register.Store(stored)
	return stored
}

// fetchRegister asks for the rules, and goes on with the known ones if that fails.
func (g *Gate) fetchRegister(ctx context.Context, client *controlplane.Client, known *register) *register {
	answer, err := client.SOPRules(ctx)
	now := g.config.Now()
	r := &register{Rules: answer.Rules, Mode: answer.InterventionMode, Fetched: now, Asked: now, Key: client.Account().KeyFingerprint()}
	if err != nil {
		// Another process may have had an answer meanwhile.
		if latest := g.cachedRegister(); latest.Fetched.After(known.Fetched) {
			known = latest
		}
		r.Rules, r.Mode, r.Fetched, r.Problem = known.Rules, known.Mode, known.Fetched, secrets.Redact(err.Error())
	}
	g.remote.register.Store(r)
	return r
}

func (g *Gate) keepRegister(r *register) error {
	text, err := json.Marshal(r, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return atomicfile.Write(g.registerFile(), text, 0o600)
}

// RefreshRegister fetches the SOP register through client, the gate's own with
// any time-out, and caches it.
func (g *Gate) RefreshRegister(ctx context.Context, client *controlplane.Client) error {
	r := g.fetchRegister(ctx, client, g.cachedRegister())
	if r.Problem != "" {
		return errors.New(r.Problem)
	}
	return g.keepRegister(r)
}

// ForgetRegisters removes the cached rules of every control plane.
func ForgetRegisters(stateDir string) error { return os.RemoveAll(registerDir(stateDir)) }
