# yaml-language-server: $schema=policy.schema.json
#
# The built-in rules apply without this file. An edit counts from the next call.
# `intutic-gate policy validate` checks it, and `policy test` runs the tests below.
version: 1

# The level of a built-in rule, by its id, the id's prefix or "*": block, hold, ask, warn or off.
# In a project, a softer level counts only after `intutic-gate policy trust`.
builtin:
  # destructive.git: ask

# Rules of your own. Every matcher given must match.
rules:
  # - id: prod-changes
  #   action: hold
  #   reason: Production changes need a second person
  #   actions: [deploy]
  #   context: prod*
  # - id: no-skip
  #   action: block
  #   reason: Hooks must run; fix what they report
  #   command: git commit --no-verify
  # - id: migrations
  #   action: block
  #   reason: Applied migrations are fixed; add a new one
  #   writes: ["db/migrations/**"]

# Exceptions to a rule. In a project, they too wait for `intutic-gate policy trust`.
allow:
  # - rule: destructive.db
  #   command: psql -d app_test

# Where the agent may change files, what waits for passing tests, and whether it needs an approved plan.
# scope_paths: [src/, "docs/**/*.md"]
# requires_before: action:run_tests[ok] -> action:deploy
# plan_approval: required

tests:
  - {command: git status, expect: allow}
  - {command: rm -rf ~, expect: block, rule: destructive.fs}
