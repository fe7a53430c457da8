// Writes docs/images/evidence.png: the example documents, with a scripted worker's answer.

import { cpSync } from "node:fs";
import { join } from "node:path";
import { Home, ROOT, launch } from "./harness.js";

const [planning, review] = ["notes/2026-01-12-planning.md", "notes/2026-02-09-review.md"];
const reply = {
  answer:
    "The launch is on 16 March [1]. It moved because the payment provider failed its certification [2], and was first planned for 2 March [3].",
  evidence: [
    { source: review, quote: "from 2 March to 16 March" },
    { source: review, quote: "failed its certification" },
    { source: planning, quote: "launch the Harbour app on 2 March" },
  ],
};

const [home, browser] = [new Home(), await launch()];
try {
  cpSync(join(ROOT, "examples/documents"), join(home.project, "notes"), { recursive: true });
  home.configure({ steps: [{ reply }] });
  const { id } = home.run("run", "When is the launch, and why did it move?", "notes");
  const { page } = await home.open(browser, `#run?id=${id}`, {
    viewport: { width: 1100, height: 760 },
    deviceScaleFactor: 1.25,
  });
  await page.locator("mark").first().waitFor();
  // The throwaway folder's name would differ in every picture.
  await page.locator(".project bdi").evaluate((name) => (name.textContent = "/home/ann/harbour"));
  await page.screenshot({
    path: join(ROOT, "docs/images/evidence.png"),
    clip: { x: 0, y: 0, width: 1100, height: 551 },
  });
} finally {
  await home.remove();
  await browser.close();
}
