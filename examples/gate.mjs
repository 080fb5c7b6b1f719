// Gate a Node tool function through one long-lived `intutic-gate check --batch`.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

class Gate {
  #process = spawn("intutic-gate", ["check", "--batch"], { stdio: ["pipe", "pipe", "inherit"] });
  // Verdicts come back in the order of the calls.
  #verdicts = createInterface({ input: this.#process.stdout })[Symbol.asyncIterator]();

  async check(tool, args) {
    this.#process.stdin.write(JSON.stringify({ tool_name: tool, tool_input: args }) + "\n");
    const { value: line = "{}" } = await this.#verdicts.next();
    const verdict = JSON.parse(line);
    // Anything but an allow is a refusal, a gate that has gone away included.
    if (verdict.decision !== "allow") throw new Error(verdict.message ?? "the gate did not answer");
  }

  guard(name, tool) {
    return async (args) => {
      await this.check(name, args);
      return tool(args);
    };
  }

  close() {
    this.#process.stdin.end();
  }
}

const gate = new Gate();
const shell = gate.guard("shell", ({ command }) => `would run: ${command}`);
for (const command of ["git status", "git reset --hard"]) {
  console.log(await shell({ command }).catch((refusal) => refusal.message));
}
gate.close();
