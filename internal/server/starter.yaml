# The team's policy. An edit takes effect within a second, and a broken one keeps
# the last good policy. `intutic-gate policy validate FILE` checks it.
version: 1

# Whether an approval lets the held call's retry through, and for how long.
reviewHoldBypassEnabled: true
reviewHoldBypassTtlMinutes: 10

# TRANSPARENT tells the agent which rule refused it, OPAQUE does not, and SILENT_LOG only reports.
interventionMode: TRANSPARENT

# The level of a built-in rule, by its id, the id's prefix or "*": block, hold, ask, warn or off.
builtin:
  # destructive.git: hold

# Every matcher given must match.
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

# Servers that are not approved wait for a reviewer on the page.
# mcp:
#   defaultPolicy: deny
#   approvedServers: [github]

# These tools are only for keys that were created with one of these --groups.
# ssoGroupPolicy:
#   highRiskTools: [mcp__db__run_query]
#   requiredGroups: [dba]
