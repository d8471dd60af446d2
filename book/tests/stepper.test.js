// The steppers of the book's chapters.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { address, book, drawn, home } from "./site.js";
import { chapters, inTab, press, root, walk } from "./support.js";

const scriptsAModel = (chapter) => /Line::(say|call)/.test(readFileSync(join(root, chapter, "src/demo.rs"), "utf8"));
const walks = new Map();
const stepsOf = (name) => walks.get(name);
const status = (page) => page.textContent(".status");

before(() =>
  inTab(home, {}, async (page) => {
    for (const name of ["s01", "s02", "s04", "s09", "s10", "s14", "s23", "s30", "s34"]) {
      await page.goto(address(name));
      walks.set(name, await walk(page));
    }
  }));

test("each chapter whose demo scripts a model has a stepper, which from s05 has the demo's logs", () => {
  for (const chapter of chapters.filter(scriptsAModel)) {
    const html = readFileSync(join(book, chapter, "index.html"), "utf8");
    const { steps, logs } = JSON.parse(/<script type="application\/json">(.*?)<\/script>/s.exec(html)[1]);
    assert.ok(steps.length > 1, chapter);
    assert.equal(logs.length > 0, chapter >= "s05", chapter);
  }
});

test("the history grows in s01, a result goes back in s02, and a call is denied in s04", () => {
  const [before, last] = stepsOf("s01").slice(-2);
  assert.equal(last.prefix, before.body.slice(0, -"]}".length));
  assert.equal(last.fresh.length, 2);
  assert.ok(before.reply.endsWith(last.fresh[0]));
  assert.ok(stepsOf("s02").some(({ fresh }) => fresh.at(-1).includes("exit code")));
  const denied = stepsOf("s04").find(({ fresh }) => fresh.at(-1).includes("Denied. The user"));
  assert.match(denied.conversation, /Allow /);
});

test("a child's request is announced and has its own context, and the lead is called the lead", () => {
  const steps = stepsOf("s09");
  const child = steps.find(({ status }) => status.includes("child "));
  assert.match(child.notice, /A child agent asks/);
  assert.equal(child.prefix, "");
  assert.doesNotMatch(child.body, /spawn_agent/);
  for (const { status, notice } of steps) assert.equal(status.includes("· lead ·"), notice === "", status);
});

test("a summary replaces the history in s10", () => {
  const steps = stepsOf("s10");
  const summarised = steps[steps.findIndex(({ status }) => status.includes("summariser")) + 1];
  assert.match(summarised.messages, /does not extend the one before/);
});

test("when the tools change, those tools are marked, and the old messages are not", () => {
  const namesIn = ({ body }) => JSON.parse(body).tools.map((tool) => tool.function.name);
  for (const steps of [stepsOf("s14"), stepsOf("s23")]) {
    const position = steps.findIndex(({ toolChanges }) => toolChanges.length > 0);
    const [old, now] = [namesIn(steps[position - 1]), namesIn(steps[position])];
    const added = now.filter((name) => !old.includes(name)).map((name) => `added: ${name}`);
    const removed = old.filter((name) => !now.includes(name)).map((name) => `removed: ${name}`);
    assert.deepEqual(steps[position].toolChanges.filter((line) => !line.startsWith("changed")), [...added, ...removed]);
    const count = ({ body }) => JSON.parse(body).messages.length;
    assert.equal(steps[position].fresh.length, count(steps[position]) - count(steps[position - 1]));
  }
});

test("of the children that run at once in s30, each one's request ends the log that is shown beside it", () => {
  const children = stepsOf("s30").filter(({ notice }) => notice !== "");
  assert.ok(children.length > 8);
  for (const { status, body, events } of children) {
    assert.ok(events.at(-1).endsWith(`request/start {"bytes":${Buffer.byteLength(body)}}`), status);
  }
});

test("the conversation says where s31 edits the context", () =>
  inTab(home, {}, async (page) => {
    await page.goto(`${address("s31")}#request-9999`);
    await press(page, "Conversation");
    const conversation = await page.textContent(".history .view");
    assert.match(conversation, /now sent as references, except the latest \d/);
    assert.match(conversation, /Events \d+ to \d+ are no longer sent/);
  }));

test("an image is named in s34, and its data is only in the raw body", () => {
  const { messages } = stepsOf("s34").find(({ body }) => body.includes("base64,"));
  assert.match(messages, /\[an image, sent as [\d,]+ bytes\]/);
  assert.doesNotMatch(messages, /base64/);
});

test("the arrow keys move the stepper, even after the button that had the focus has gone", () =>
  inTab(home, {}, async (page) => {
    await page.goto(address("s03"));
    await drawn(page);
    await page.getByRole("button", { name: "Next →" }).focus();
    for (const key of ["Enter", "ArrowRight", "ArrowLeft"]) await page.keyboard.press(key);
    assert.match(await status(page), /^Request 2 of/);
    await page.getByRole("button", { name: "… more" }).first().click();
    await page.keyboard.press("ArrowRight");
    await page.getByRole("button", { name: "… more" }).first().focus();
    for (const key of ["ArrowRight", "ArrowLeft"]) await page.keyboard.press(key);
    assert.equal(page.url(), `${address("s03")}#request-3`);
  }));

test("a request's number can be typed, and its address leads back to it", () =>
  inTab(home, {}, async (page) => {
    await page.goto(address("s01"));
    const { length } = stepsOf("s01");
    for (const [typed, shown] of [["9999", length], ["-4", 1], ["2", 2], ["", 2]]) {
      await page.getByRole("spinbutton").fill(typed);
      await page.keyboard.press("Enter");
      assert.match(await status(page), new RegExp(`^Request ${shown} of`));
    }
    const link = page.url();
    await page.goto("about:blank");
    await page.goto(link);
    await drawn(page);
    assert.match(await status(page), /^Request 2 of/);
    const { y } = await page.locator(".controls").boundingBox();
    assert.ok(y >= 0 && y < 200, `the controls are ${y} px down`);
  }));

test("the front page plays until it is touched, and says what it shows", () =>
  inTab(home, {}, async (page) => {
    await page.clock.install({ time: 0 });
    await page.clock.pauseAt(3_600_000);
    await page.goto(`${home}index.html`);
    await page.clock.runFor(5000);
    assert.doesNotMatch(await status(page), /^Request 1 of/);
    await press(page, "Raw body");
    const paused = await status(page);
    await page.clock.runFor(5000);
    assert.equal(await status(page), paused);

    const caption = await page.textContent("figcaption");
    assert.match(caption, /Yellow marks what is new/);
    assert.equal(caption.includes("crash"), (await page.textContent(".stepper script")).includes('"cutAfter"'));
  }));

test("the front page does not play for a reader who wants no motion", () =>
  inTab(home, { reducedMotion: "reduce" }, async (page) => {
    await page.goto(`${home}index.html`);
    assert.equal(await page.getByRole("button", { name: "Play", exact: true }).count(), 1);
  }));
