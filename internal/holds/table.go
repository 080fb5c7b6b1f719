package holds

import (
	"context"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/store"
)

func schema() store.Schema {
	return store.Schema{Name: "holds", Migrations: []string{`
		CREATE TABLE holds (
			id            TEXT PRIMARY KEY,
			server        TEXT NOT NULL,
			binding       TEXT NOT NULL,
			rule_id       TEXT NOT NULL,
			request       TEXT NOT NULL,
			created_at    BIGINT NOT NULL,
			ttl           BIGINT NOT NULL,
			status        TEXT NOT NULL,
			attempts      BIGINT NOT NULL,
			reviewer      TEXT NOT NULL,
			review_reason TEXT NOT NULL,
			reviewed_at   BIGINT NOT NULL,
			once          BIGINT NOT NULL,
			expires_at    BIGINT NOT NULL,
			spent         TEXT NOT NULL
		);
		CREATE INDEX holds_by_call ON holds (binding);
		CREATE INDEX holds_by_expiry ON holds (expires_at);`,
	}}
}

// isPass is the condition that tells passes from holds, as [Hold.IsPass] does.
const isPass = `(server = '' AND id NOT LIKE 'hold%')`

const columns = `id, server, binding, rule_id, request, created_at, ttl, status, attempts, reviewer, review_reason, reviewed_at, once, expires_at, spent`

// A table is the holds as they stand at one moment. Whoever changes a hold
// reads and saves it in one transaction, and SQLite runs those one at a time.
type table struct {
	// db is nil where no hold was ever stored.
	db  store.Querier
	now time.Time
}

// where returns the holds that meet a condition, newest first.
func (t table) where(ctx context.Context, condition string, args ...any) ([]*Hold, error) {
	if t.db == nil {
		return nil, nil
	}
	rows, err := t.db.QueryContext(ctx, `SELECT `+columns+` FROM holds WHERE `+condition+` ORDER BY created_at DESC, id`, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var found []*Hold
	for rows.Next() {
		var (
			h                               Hold
			request, spent                  []byte
			created, ttl, reviewed, expires int64
		)
		err := rows.Scan(&h.ID, &h.Server, &h.Binding, &h.RuleID, &request, &created, &ttl,
			&h.Status, &h.Attempts, &h.Reviewer, &h.ReviewReason, &reviewed, &h.Once, &expires, &spent)
		if err == nil {
			err = json.Unmarshal(request, &h.Request, jsontext.AllowDuplicateNames(true))
		}
		if err == nil {
			err = json.Unmarshal(spent, &h.spent)
		}
		if err != nil {
			return nil, err
		}
		h.CreatedAt, h.ReviewedAt, h.ExpiresAt, h.TTL = fromMillis(created), fromMillis(reviewed), fromMillis(expires), time.Duration(ttl)*time.Millisecond
		if (h.Status == Pending || h.Status == Approved) && !t.now.Before(h.ExpiresAt) {
			h.Status = Expired
		}
		found = append(found, &h)
	}
	return found, rows.Err()
}

// get returns nil for an id that is not there.
func (t table) get(ctx context.Context, id string) (*Hold, error) {
	found, err := t.where(ctx, `id = $1`, id)
	if len(found) == 0 {
		return nil, err
	}
	return found[0], err
}

func (t table) save(ctx context.Context, h *Hold) error {
	request, err := json.Marshal(h.Request, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if err != nil {
		return err
	}
	spent, err := json.Marshal(h.spent, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	once := 0
	if h.Once {
		once = 1
	}
	_, err = t.db.ExecContext(ctx, `INSERT INTO holds (`+columns+`)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)
		ON CONFLICT (id) DO UPDATE SET request = $5, ttl = $7, status = $8, attempts = $9,
			reviewer = $10, review_reason = $11, reviewed_at = $12, once = $13, expires_at = $14, spent = $15`,
		h.ID, h.Server, h.Binding, h.RuleID, string(request), toMillis(h.CreatedAt), h.TTL.Milliseconds(),
		string(h.Status), h.Attempts, h.Reviewer, h.ReviewReason, toMillis(h.ReviewedAt), once, toMillis(h.ExpiresAt), string(spent))
	return err
}

// add saves a new hold, and clears out the old ones.
func (t table) add(ctx context.Context, h *Hold) error {
	if _, err := t.db.ExecContext(ctx, `DELETE FROM holds WHERE expires_at < $1`, toMillis(t.now.Add(-keptFor))); err != nil {
		return err
	}
	return t.save(ctx, h)
}

func toMillis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

func fromMillis(millis int64) time.Time {
	if millis == 0 {
		return time.Time{}
	}
	return time.UnixMilli(millis).UTC()
}
