"""Gate a Python tool function through one long-lived `intutic-gate check --batch`."""

import functools
import json
import subprocess
import threading


class Refused(Exception):
    """The call may not run. Show the message to the model."""


class Gate:
    def __init__(self):
        self._lock = threading.Lock()
        self._process = subprocess.Popen(
            ["intutic-gate", "check", "--batch"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
        )

    def check(self, tool, arguments):
        with self._lock:
            print(json.dumps({"tool_name": tool, "tool_input": arguments}), file=self._process.stdin, flush=True)
            line = self._process.stdout.readline()
        verdict = json.loads(line or "{}")
        # Anything but an allow is a refusal, a gate that has gone away included.
        if verdict.get("decision") != "allow":
            raise Refused(verdict.get("message", "the gate did not answer"))

    def guard(self, tool):
        @functools.wraps(tool)
        def guarded(**arguments):
            self.check(tool.__name__, arguments)
            return tool(**arguments)

        return guarded


if __name__ == "__main__":
    gate = Gate()

    @gate.guard
    def shell(command):
        return f"would run: {command}"

    for command in ["git status", "git reset --hard"]:
        try:
            print(shell(command=command))
        except Refused as refusal:
            print(refusal)
