// Stands in for CodeBuddy: asks leave to write a.txt, and writes it once a file named `gate` is in the home folder.

import { existsSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";

const say = (event) => console.log(JSON.stringify(event));

export async function serve(home) {
  const input = { file_path: resolve("a.txt"), content: "new\n" };
  for await (const line of createInterface({ input: process.stdin })) {
    const { type, request_id } = JSON.parse(line);
    if (type === "control_request") {
      say({ type: "control_response", response: { subtype: "success", request_id } });
    } else if (type === "user") {
      say({
        type: "control_request",
        request_id: "1",
        request: { subtype: "can_use_tool", tool_name: "Write", input },
      });
    } else {
      while (!existsSync(join(home, "gate"))) await setTimeout(20);
      writeFileSync(input.file_path, input.content);
      say({ type: "assistant", message: { content: [{ type: "text", text: "I rewrote a.txt." }] } });
      say({ type: "result", subtype: "success", result: "I rewrote a.txt." });
    }
  }
}
