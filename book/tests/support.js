// A browser that notes every fault of a page, and the few moves that the tests make in a stepper.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const chapters = readdirSync(root).filter((name) => /^s\d\d_/.test(name)).sort();
const target = process.env.CARGO_TARGET_DIR ?? join(root, "target");
export const lastProgram = join(target, "debug", chapters.at(-1).slice(0, 3));
export const PHONE = { viewport: { width: 360, height: 740 } };
export const DESKTOP = { viewport: { width: 1280, height: 800 } };

const executablePath = process.env.CHROMIUM ?? "/usr/bin/chromium";
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
after(() => browser.close());

/** Runs `use` on a tab that may load only what starts with `home`, and fails if a page misbehaves. */
export async function inTab(home, { expectsMissing, ...options }, use) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(60_000);
  const faults = [];
  const fault = (text) => faults.push(`${page.url()}: ${text}`);
  page.on("console", (message) => {
    const isExpected = expectsMissing && message.text().includes("404");
    if (message.type() === "error" && !isExpected) fault(message.text());
  });
  page.on("pageerror", (error) => fault(error.message));
  // A route turns the cache off, so the book's server forbids other hosts with a header instead.
  if (home.startsWith("file:")) {
    await page.route((url) => !url.href.startsWith(home), (route) => {
      fault(`asked for ${route.request().url()}`);
      return route.abort();
    });
  }
  try {
    await use(page);
  } finally {
    await page.close();
  }
  assert.deepEqual(faults, []);
}

export const press = (page, name) => page.locator(".stepper").getByRole("button", { name, exact: true }).click();

/** Steps through every request, and gives what the stepper shows at each. */
export function walk(page) {
  return page.$eval(".stepper", (stepper) => {
    const click = (name) => [...stepper.querySelectorAll("button")].find((each) => each.textContent === name)?.click();
    const texts = (selector) => [...stepper.querySelectorAll(selector)].map((element) => element.textContent);
    const firstView = texts(".views button")[0];
    const steps = [];
    while (!texts(".status")[0].startsWith("The end")) {
      click(firstView);
      click("Messages");
      const [conversation, messages] = texts(".view");
      const fresh = texts(".request .view .new:not(.kind-tools, .kind-system) .words");
      const toolChanges = texts(".tool-change");
      click("Log");
      click("Raw body");
      const [[status], [notice], [reply]] = [".status", ".asker", ".reply"].map(texts);
      const [[body], [prefix], events] = [".raw", ".raw .old", ".event summary"].map(texts);
      steps.push({ status, notice, conversation, messages, fresh, toolChanges, reply, body, prefix, events });
      click("Next →");
    }
    return steps;
  });
}
