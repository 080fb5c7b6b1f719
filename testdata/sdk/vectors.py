"""Runs our vectors through the Intutic SDK, and prints a line for each that it answers otherwise."""

import json
import os
import re
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from intutic_clawde.gate import Gate, GateClient, GateConfig, IntuticGateRefusal, canonical_json, hold_key

VECTORS = Path(sys.argv[1]).resolve()


class Listener(BaseHTTPRequestHandler):
    """A control plane that only hears events, and knows the session's plan."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.events += body.get("events", [])
        self.answer(200, {"ok": True})

    def do_GET(self):
        if "/plans/" in self.path and self.server.plan is not None:
            self.answer(200, {"lifecycleState": "APPROVED", "steps": [{"tool": tool} for tool in self.server.plan]})
        else:
            self.answer(404, {})

    def answer(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


def rule_in(reason):
    ids = re.findall(r" \[((?:[^][]|\[ok\])+)\]", reason)
    return ids[-1] if ids else None


def judge(case, server, home):
    (home / "repo/.git").mkdir(parents=True)
    os.chdir(home / "repo")
    os.environ.clear()
    os.environ.update(case.get("env", {}), HOME=str(home), INTUTIC_SNAPSHOT_RULES=str(VECTORS / "snapshot" / (case["snapshot"] or "none")))
    session = case.get("session", {})
    server.events, server.plan = [], session.get("plan")
    # The SDK remembers a session's plan by its id, so each case has its own.
    client = GateClient(f"http://127.0.0.1:{server.server_port}", "vk_test", case["workspace"], home.name if "id" in session else "", timeout=60)
    gate = Gate(GateConfig(workspace_id=case["workspace"], use_hook_gate=False, use_sop_rules=False), client)
    for earlier in session.get("history", []):
        result = earlier["result"]
        gate.record_outcome(earlier["tool"], earlier["input"], result.get("exitCode"), result.get("isError"), result.get("output"))
    try:
        gate.guard(case["tool"], case["input"])
        got = {"decision": "allow", "code": None}
    except IntuticGateRefusal as refusal:
        got = {"decision": "hold" if refusal.code == "HELD" else "deny", "code": refusal.code}
        # Under OPAQUE only the event names the rule.
        if rule := rule_in(server.events[-1]["reason"]):
            got["ruleId"] = rule
    if advisories := [rule_in(e["reason"]) for e in server.events if e["event"] in ("tool_flagged", "tool_would_block")]:
        got["advisories"] = advisories
    return got


def tiers():
    server = HTTPServer(("127.0.0.1", 0), Listener)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    for case in json.loads((VECTORS / "tiers.json").read_text("utf-8")):
        with tempfile.TemporaryDirectory() as home:
            yield "tiers: " + case["name"], judge(case, server, Path(home)), case["expect"]
            os.chdir("/")


def hold_keys():
    vectors = json.loads((VECTORS / "hold-keys.json").read_text("utf-8"))
    for case in vectors["cases"]:
        arguments, want = json.loads(case["input_json_text"]), case.get("python", case)
        try:
            got = [canonical_json({} if arguments is None else arguments), hold_key("tool", arguments)[1]]
        except UnicodeError:
            got = "an error"
        yield "hold-keys: " + case["name"], got, "an error" if "error" in want else [want["canonical"], want["sha256"]]
    for case in vectors["tool_names"]:
        yield f"hold-keys: {case['input']!a}", hold_key(case["input"], {})[0], case.get("python", case["normalized"])


results = [*hold_keys(), *tiers()]
for name, got, want in results:
    if got != want:
        print(f"{name}: {json.dumps(got)}")
print(f"{sum(got == want for _, got, want in results)} of {len(results)} agree")
