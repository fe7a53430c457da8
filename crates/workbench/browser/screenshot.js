// Writes docs/images/evidence.png: the example documents, with a scripted worker's answer.

import { cpSync } from "node:fs";
import { join } from "node:path";
import { Home, ROOT, launch } from "./harness.js";

const reply = {
  answer:
    "The board confirmed 16 March [1]. The launch had moved because the payment provider failed its certification [2].",
  evidence: [
    { source: "notes/board-report.pdf", quote: "confirmed 16 March" },
    { source: "notes/2026-02-09-review.md", quote: "failed its certification" },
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
    clip: { x: 0, y: 0, width: 1100, height: 600 },
  });
} finally {
  await home.remove();
  await browser.close();
}
