# Try it: intutic-gate policy test examples/policy.yaml
version: 1

builtin:
  destructive.git: ask

rules:
  - id: prod-changes
    action: hold
    reason: Production changes need a second person
    actions: [deploy]
    context: prod*
  - {id: no-skip, action: block, reason: Hooks must run, command: git commit --no-verify}
  - {id: migrations, action: block, reason: Applied migrations are fixed, writes: ["db/migrations/**"]}
  - {id: releases, action: hold, reason: Releases are reviewed, actions: [publish, release]}
  - {id: mail, action: warn, reason: Outside mail, tools: ["mcp__mail__*"], where: '"to":"(?!.*@example\.com)'}

allow:
  - {rule: destructive.db, command: psql -d app_test}

tools:
  run_sql: {sql: query}

mcp: {defaultPolicy: deny, approvedServers: [github, mail]}

reviewHoldBypassTtlMinutes: 10

tests:
  - {command: kubectl --context prod-eu apply -f k8s/, expect: hold, rule: prod-changes}
  - {command: git reset --hard, expect: ask}
  - {command: sudo git commit -nm wip, expect: block, rule: no-skip}
  - {command: git commit -m "never use --no-verify", expect: allow}
  - {command: sed -i s/a/b/ db/migrations/001.sql, expect: block, rule: migrations}
  - {command: npm publish, expect: hold, rule: releases}
  - {command: psql -d app_test -c "DROP TABLE users", expect: allow}
  - {command: psql -d app -c "DROP TABLE users", expect: block, rule: destructive.db}
  - {tool: run_sql, input: {query: TRUNCATE users}, expect: block}
  - {tool: mcp__mail__send, input: {to: someone@example.org}, expect: warn, rule: mail}
  - {tool: mcp__notes__add_note, expect: block}
