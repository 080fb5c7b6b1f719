// Written by `intutic-gate install`, which replaces any edit.
import { spawn } from "node:child_process";

const gate = GATE;
const timeoutMs = TIMEOUT;

// Resolves with the reason to refuse the call, or with "" to let it go on.
// Anything but exit status 0 is a refusal.
function check(payload) {
  return new Promise((resolve) => {
    const failed = (cause) =>
      `[Intutic Governance] BLOCKED: intutic-gate ${cause}. Ask the user to install it and run intutic-gate doctor.`;
    const child = spawn(gate, ["check"], { stdio: ["pipe", "ignore", "pipe"], windowsHide: true });
    const finish = (reason) => {
      clearTimeout(timer);
      resolve(reason);
    };
    const timer = setTimeout(() => {
      finish(failed("gave no verdict in time"));
      child.kill("SIGKILL");
    }, timeoutMs);
    let message = "";
    child.on("error", (error) => finish(failed(`is not installed, or cannot be started (${error.code})`)));
    child.on("close", (status, signal) => finish(status === 0 ? "" : message.trim() || failed(`ended with ${signal ?? status}`)));
    child.stderr.setEncoding("utf8").on("data", (text) => (message += text));
    child.stdin.on("error", () => {}); // the gate stops reading a call that is too large
    child.stdin.end(JSON.stringify(payload));
  });
}

export const IntuticGate = async ({ directory }) => ({
  "tool.execute.before": async (input, output) => {
    const reason = await check({ hook_event_name: "tool.execute.before", cwd: directory, input, output });
    if (reason) throw new Error(reason);
  },
  // Lets the gate tell, when it is run as a command, that an agent ran it, and which.
  "shell.env": async (input, output) => {
    if (input.sessionID) output.env.OPENCODE_SESSION_ID = input.sessionID;
  },
  "tool.execute.after": async (input, output) => {
    await check({ hook_event_name: "tool.execute.after", cwd: directory, input, output });
  },
});
