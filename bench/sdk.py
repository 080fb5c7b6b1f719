"""The Intutic Python SDK's gate as a Claude Code hook. With --batch it times a call on each line."""

import json
import sys
import time

from intutic_clawde.gate import Gate, GateConfig, IntuticGateRefusal

gate = Gate(GateConfig())
start = time.perf_counter_ns()
for line in sys.stdin:
    call = json.loads(line)
    try:
        gate.guard(call["tool_name"], call["tool_input"])
    except IntuticGateRefusal as refusal:
        print(refusal)
        sys.exit(2)
if "--batch" in sys.argv:
    print(time.perf_counter_ns() - start)
