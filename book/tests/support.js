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

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
after(() => browser.close());

/** Runs `use` on a tab that may load only what starts with `home`, and fails if a page misbehaves. */
export async function inTab(home, options, use) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(120_000);
  const faults = [];
  const fault = (text) => faults.push(`${page.url()}: ${text}`);
  page.on("console", (message) => message.type() === "error" && fault(message.text()));
  page.on("pageerror", (error) => fault(error.message));
  await page.route((url) => !url.href.startsWith(home), (route) => {
    fault(`asked for ${route.request().url()}`);
    return route.abort();
  });
  try {
    await use(page);
  } finally {
    await page.close();
  }
  assert.deepEqual(faults, []);
}

export async function assertFits(page) {
  const tooWide = await page.$$eval("html, .content, main, .stepper", (elements) =>
    elements.filter((element) => element.scrollWidth > element.clientWidth + 1).map((element) => element.tagName));
  assert.deepEqual(tooWide, [], `${page.url()} overflows`);
}

export const press = (page, name) => page.locator(".stepper").getByRole("button", { name, exact: true }).click();

/** Steps through every request, and gives what the stepper shows at each. */
export function walk(page) {
  return page.$eval(".stepper", (stepper) => {
    const click = (name) => [...stepper.querySelectorAll("button")].find((each) => each.textContent === name)?.click();
    const texts = (selector) => [...stepper.querySelectorAll(selector)].map((element) => element.textContent);
    const steps = [];
    while (!texts(".status")[0].startsWith("The end")) {
      click("Conversation");
      click("Messages");
      const [conversation, messages] = texts(".view");
      const fresh = texts(".pane:last-child .view .new .words");
      click("Log");
      click("Raw body");
      const [[status], [reply], [body], [prefix]] = [".status", ".reply", ".raw", ".raw .old"].map(texts);
      steps.push({ status, conversation, messages, fresh, reply, body, prefix, events: texts(".event summary") });
      click("Next →");
    }
    return steps;
  });
}
