package ledger

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"intutic-gate/internal/call"
)

// A Role says what a key may do.
type Role string

// The roles.
const (
	Owner     Role = "OWNER"
	Admin     Role = "ADMIN"
	Manager   Role = "EM"
	Developer Role = "DEVELOPER"
	Viewer    Role = "VIEWER"
)

// Reviews reports whether the role approves and rejects.
func (r Role) Reviews() bool { return r == Owner || r == Admin || r == Manager }

// Writes reports whether a gate can work under the role.
func (r Role) Writes() bool { return r.Reviews() || r == Developer }

// A Key is an API key without its secret. The role and groups are the key's, so
// that a reviewer can give their own agent a key that reviews nothing.
type Key struct {
	ID string `json:"id"`
	// Member is in lower case. Keys with the same member are one person's.
	Member    string    `json:"member"`
	Role      Role      `json:"role"`
	Groups    []string  `json:"groups"`
	CreatedAt time.Time `json:"createdAt"`
	RevokedAt time.Time `json:"revokedAt,omitzero"`
}

const keyColumns = `api_keys.id, member, role, sso_groups, created_at, revoked_at`

func (k *Key) columns() []any {
	return []any{&k.ID, &k.Member, &k.Role, asJSON(&k.Groups), asTime(&k.CreatedAt), asTime(&k.RevokedAt)}
}

// ErrUnknown is the error for a key or a sign-in that is wrong, revoked or expired.
var ErrUnknown = errors.New("the key is wrong or revoked")

// hashOf needs no salt or stretching, since every secret is 256 random bits.
func hashOf(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// NewKey checks what a key is to be made for.
func NewKey(member, role string, groups []string) (*Key, error) {
	const longestName = 128
	isName := func(name string) bool {
		return name != "" && len(name) <= longestName && utf8.ValidString(name) && !strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) })
	}
	k := &Key{Member: strings.ToLower(strings.TrimSpace(member)), Role: Role(strings.ToUpper(role)), Groups: []string{}}
	if !isName(k.Member) {
		return nil, Refuse(Invalid, "a member's name must be 1 to %d bytes of printable text, such as ann@example.com", longestName)
	}
	if !k.Role.Writes() && k.Role != Viewer {
		return nil, Refuse(Invalid, "there is no role %.40q; choose OWNER, ADMIN, EM, DEVELOPER or VIEWER", role)
	}
	for _, group := range groups {
		if group = strings.TrimSpace(group); !isName(group) {
			return nil, Refuse(Invalid, "a group's name must be 1 to %d bytes of printable text; separate groups with commas", longestName)
		}
		if !slices.Contains(k.Groups, group) {
			k.Groups = append(k.Groups, group)
		}
	}
	return k, nil
}

// AddKey stores a key from [NewKey], and returns its secret, which cannot be had again.
func (l *Ledger) AddKey(ctx context.Context, k *Key) (secret string, err error) {
	err = l.change(ctx, func(q queries) (err error) {
		secret, err = q.addKey(k)
		return err
	})
	return secret, err
}

// addKey starts the secret with the id, so that the holder of a key can tell which one it is.
func (q queries) addKey(k *Key) (string, error) {
	k.ID, k.CreatedAt = "vk_"+call.RandomHex(6), q.now.Truncate(time.Millisecond).UTC()
	secret := k.ID + "_" + call.RandomHex(32)
	groups, err := encode(k.Groups)
	if err == nil {
		_, err = q.exec(`INSERT INTO api_keys (id, hash, member, role, sso_groups, created_at) VALUES ($1, $2, $3, $4, $5, $6)`,
			k.ID, hashOf(secret), k.Member, string(k.Role), groups, k.CreatedAt)
	}
	return secret, err
}

// AddFirstKey makes an owner's key if the database has never had a key, and
// returns "" otherwise. Of replicas that start together, one gets it.
func (l *Ledger) AddFirstKey(ctx context.Context) (secret string, err error) {
	err = l.change(ctx, func(q queries) error {
		won, err := q.exec(`INSERT INTO facts (name, value) SELECT 'first key', '' WHERE NOT EXISTS (SELECT 1 FROM api_keys) ON CONFLICT DO NOTHING`)
		if won {
			secret, err = q.addKey(&Key{Member: "owner", Role: Owner})
		}
		return err
	})
	return secret, err
}

// Keys lists every key, the revoked ones too.
func (l *Ledger) Keys(ctx context.Context) ([]*Key, error) {
	return list(l.read(ctx), (*Key).columns, `SELECT `+keyColumns+` FROM api_keys ORDER BY member, created_at, id`)
}

// KeyFor returns the key with this secret, or [ErrUnknown].
func (l *Ledger) KeyFor(ctx context.Context, secret string) (*Key, error) {
	keys, err := list(l.read(ctx), (*Key).columns, `SELECT `+keyColumns+` FROM api_keys WHERE hash = $1 AND revoked_at = 0`, hashOf(secret))
	return first(keys, err, ErrUnknown)
}

// Revoke ends the key with this id or secret, or else every key of the member with this name.
func (l *Ledger) Revoke(ctx context.Context, which string) (revoked []*Key, err error) {
	err = l.change(ctx, func(q queries) error {
		revoked, err = list(q, (*Key).columns, `UPDATE api_keys SET revoked_at = CASE WHEN revoked_at = 0 THEN $1 ELSE revoked_at END
			WHERE id = $2 OR hash = $3 OR member = $4 RETURNING `+keyColumns, q.now, which, hashOf(which), strings.ToLower(which))
		return err
	})
	if err == nil && len(revoked) == 0 {
		err = Refuse(NotFound, "no key has that id, and no member that name; `intutic-gate keys list` shows them")
	}
	return revoked, err
}

// SignInLifetime is how long a browser stays signed in.
const SignInLifetime = 12 * time.Hour

// SignIn returns a token that stands for the key, so that a browser need not keep the key itself.
func (l *Ledger) SignIn(ctx context.Context, k *Key) (string, error) {
	token := call.RandomHex(32)
	return token, l.change(ctx, func(q queries) error {
		_, err := q.exec(`INSERT INTO sign_ins (hash, key_id, expires_at) VALUES ($1, $2, $3)`, hashOf(token), k.ID, q.now.Add(SignInLifetime))
		return err
	})
}

// SignedIn returns the key that a token stands for, or [ErrUnknown].
func (l *Ledger) SignedIn(ctx context.Context, token string) (*Key, error) {
	q := l.read(ctx)
	keys, err := list(q, (*Key).columns, `SELECT `+keyColumns+` FROM sign_ins JOIN api_keys ON api_keys.id = key_id
		WHERE sign_ins.hash = $1 AND expires_at > $2 AND revoked_at = 0`, hashOf(token), q.now)
	return first(keys, err, ErrUnknown)
}

// SignOut ends a token.
func (l *Ledger) SignOut(ctx context.Context, token string) error {
	return l.change(ctx, func(q queries) error {
		_, err := q.exec(`DELETE FROM sign_ins WHERE hash = $1`, hashOf(token))
		return err
	})
}
