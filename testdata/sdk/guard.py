"""Puts one call to the Intutic SDK's gate, and prints its answer: guard.py TOOL JSON."""

import json
import sys

from intutic_clawde.gate import Gate, GateClient, GateConfig, IntuticGateRefusal

client = GateClient.from_env(session_id="sdk-session")
client.timeout = 60
gate = Gate(GateConfig(workspace_id=client.workspace_id), client)
try:
    gate.guard(sys.argv[1], json.loads(sys.argv[2]))
    answer = {"code": "ALLOWED"}
except IntuticGateRefusal as refusal:
    answer = {"code": refusal.code, "reason": refusal.reason, "holdId": getattr(refusal, "hold_id", None)}
print(json.dumps(answer | {"snapshot": gate.snapshot().state}))
