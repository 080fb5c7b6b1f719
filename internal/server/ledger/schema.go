package ledger

import "intutic-gate/internal/store"

func schema() store.Schema {
	return store.Schema{Name: "server", Migrations: []string{`
		CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);

		CREATE TABLE api_keys (
			id TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE, member TEXT NOT NULL, role TEXT NOT NULL, sso_groups TEXT NOT NULL,
			created_at BIGINT NOT NULL, revoked_at BIGINT NOT NULL DEFAULT 0);
		CREATE TABLE sign_ins (hash TEXT PRIMARY KEY, key_id TEXT NOT NULL REFERENCES api_keys (id), expires_at BIGINT NOT NULL);

		CREATE TABLE holds (
			id TEXT PRIMARY KEY, member TEXT NOT NULL, filed TEXT NOT NULL, input TEXT NOT NULL, target_hash TEXT NOT NULL,
			merge_key TEXT NOT NULL, created_at BIGINT NOT NULL, attempts BIGINT NOT NULL DEFAULT 1, status TEXT NOT NULL,
			reviewer TEXT NOT NULL DEFAULT '', rationale TEXT NOT NULL DEFAULT '', reviewed_at BIGINT NOT NULL DEFAULT 0,
			expires_at BIGINT NOT NULL DEFAULT 0, spent BIGINT NOT NULL DEFAULT 0);
		CREATE UNIQUE INDEX holds_waiting ON holds (merge_key) WHERE status = 'PENDING_REVIEW';
		CREATE INDEX holds_by_status ON holds (status, created_at);
		CREATE INDEX holds_by_time ON holds (created_at);
		CREATE INDEX holds_by_review ON holds (reviewed_at);
		CREATE INDEX holds_by_expiry ON holds (member, expires_at);
		CREATE INDEX holds_by_target ON holds (target_hash);
		CREATE TABLE hold_ids (hold_id TEXT PRIMARY KEY, member TEXT NOT NULL, entry_id TEXT NOT NULL);

		CREATE TABLE plans (
			id TEXT PRIMARY KEY, member TEXT NOT NULL, session_id TEXT NOT NULL, harness TEXT NOT NULL, steps TEXT NOT NULL,
			state TEXT NOT NULL, created_at BIGINT NOT NULL, updated_at BIGINT NOT NULL,
			approved_by TEXT NOT NULL DEFAULT '', rejected_by TEXT NOT NULL DEFAULT '', rationale TEXT NOT NULL DEFAULT '',
			outcome TEXT NOT NULL DEFAULT '');
		CREATE INDEX plans_by_session ON plans (member, session_id, created_at);
		CREATE INDEX plans_by_state ON plans (state, created_at);

		CREATE TABLE events (
			id TEXT PRIMARY KEY, happened_at BIGINT NOT NULL, kind TEXT NOT NULL, member TEXT NOT NULL, harness TEXT NOT NULL,
			rule_id TEXT NOT NULL, session_id TEXT NOT NULL, tool TEXT NOT NULL, reason TEXT NOT NULL, input TEXT NOT NULL);
		CREATE INDEX events_by_time ON events (happened_at, id, kind, member, harness, rule_id);
		CREATE TABLE event_counts (
			hour BIGINT NOT NULL, kind TEXT NOT NULL, member TEXT NOT NULL, harness TEXT NOT NULL, rule_id TEXT NOT NULL,
			events BIGINT NOT NULL, PRIMARY KEY (hour, kind, member, harness, rule_id));

		CREATE TABLE gates (
			member TEXT NOT NULL, harness TEXT NOT NULL, kind TEXT NOT NULL, last_seen BIGINT NOT NULL,
			alert_open BIGINT NOT NULL DEFAULT 0, PRIMARY KEY (member, harness));

		CREATE TABLE mcp_servers (
			name TEXT PRIMARY KEY, status TEXT NOT NULL, member TEXT NOT NULL, tool TEXT NOT NULL, last_seen BIGINT NOT NULL,
			attempts BIGINT NOT NULL, reviewer TEXT NOT NULL DEFAULT '');

		CREATE TABLE notices (id TEXT PRIMARY KEY, body TEXT NOT NULL, due_at BIGINT NOT NULL, attempts BIGINT NOT NULL DEFAULT 0);
	`, `
		ALTER TABLE holds ADD COLUMN passes BIGINT NOT NULL DEFAULT 0;
		ALTER TABLE holds ADD COLUMN claims BIGINT NOT NULL DEFAULT 0;
		CREATE INDEX holds_in_force ON holds (expires_at);
		CREATE INDEX plans_by_change ON plans (updated_at);
	`}}
}
