// scripts/view, on logs that the last chapter writes with the offline stand-in, and on a released one.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { widthFaults } from "./faults.js";
import { inTab, lastProgram, PHONE, press, root, walk } from "./support.js";

const folder = mkdtempSync(join(tmpdir(), "view-"));
after(() => rmSync(folder, { recursive: true }));
const released = readFileSync(join(root, "tests/fixtures/logs/version-1.jsonl"), "utf8");

function harness(flags, input) {
  const env = { PATH: process.env.PATH, HOME: folder, LLM_PROVIDER: "offline" };
  return execFileSync(lastProgram, flags, { cwd: folder, env, input, encoding: "utf8", stdio: "pipe", maxBuffer: 1e9 });
}

function file(name, text) {
  writeFileSync(join(folder, name), text);
  return name;
}

function session(name, lines, ...flags) {
  harness(["--transcript", name, ...flags], lines.map((line) => `${line}\n`).join(""));
  return name;
}

const replayed = (log, number) => harness(["--replay", log, "--request", String(number)]).slice(0, -1);
const view = (...words) => spawnSync(join(root, "scripts/view"), words, { cwd: folder, encoding: "utf8" });

function viewing(log, use) {
  const { status, stdout, stderr } = view(log);
  assert.equal(status, 0, stderr);
  const address = pathToFileURL(join(folder, stdout.trim())).href;
  return inTab(address, PHONE, async (page) => {
    await page.goto(address);
    await use(page, stderr);
    assert.deepEqual(await page.evaluate(widthFaults), []);
  });
}

test("a released log shows the very bodies that were sent, in all three protocols", () =>
  viewing(file("a released log.jsonl", released), async (page) => {
    const sent = readFileSync(join(root, "tests/fixtures/logs/version-1.requests.jsonl"), "utf8");
    const steps = await walk(page);
    assert.deepEqual(steps.map(({ body }) => body), sent.trimEnd().split("\n"));
    const events = released.trimEnd().split("\n").map((line) => JSON.parse(line));
    const said = events.find(({ type }) => type === "user/message").data.text;
    for (const { messages } of steps) assert.ok(messages.includes(said));
    assert.equal(statSync(join(folder, "a released log.jsonl.html")).mode & 0o777, 0o600);
  }));

test("a child's requests stand among its parent's, and each equals --replay --request", async () => {
  const log = session("lead.jsonl", ['@spawn_agent {"role":"explorer","task":"Look about."}'], "--yolo");
  await viewing(log, async (page) => {
    const expected = [replayed(log, 1), replayed("lead/explorer-1.jsonl", 1), replayed(log, 2)];
    assert.deepEqual((await walk(page)).map(({ body }) => body), expected);
  });
  rmSync(join(folder, "lead"), { recursive: true });
  await viewing(log, async (page, warnings) => {
    assert.match(warnings, /explorer-1.jsonl.* is missing/);
    assert.equal((await walk(page)).length, 2);
  });
});

test("a torn last line is skipped with a warning, and a byte-order mark and CRLF change nothing", () =>
  viewing(file("torn.jsonl", `\ufeff${released.replaceAll("\n", "\r\n")}{"seq":`), async (page, warnings) => {
    assert.match(warnings, /torn/);
    const steps = await walk(page);
    assert.equal(steps.length, 6);
    assert.match(steps[0].events[0], /session\/start/);
    assert.doesNotMatch(steps[0].messages, /torn/);
  }));

test("text from a log stays text, and an unknown event is shown", async () => {
  const hostile = '</script><!--<script><img src=x onerror="document.title=1">&amp; 😀';
  const log = session("<i>.jsonl", [hostile]);
  const seq = readFileSync(join(folder, log), "utf8").split("\n").length;
  appendFileSync(join(folder, log), `${JSON.stringify({ seq, time: 0, type: "<img src=y>", data: { hostile } })}\n`);
  await viewing(log, async (page) => {
    const [step] = await walk(page);
    assert.equal(step.body, replayed(log, 1));
    assert.ok(step.conversation.includes(hostile) && step.messages.includes(hostile));
    await page.locator(".event summary", { hasText: "<img src=y>" }).click();
    await page.locator(".event .words", { hasText: "onerror" }).waitFor();
    assert.equal(await page.locator("img, i").count(), 0);
    assert.equal(await page.title(), log);
  });
});

test("a request that cannot be rebuilt says why", () => {
  const log = released.replace('"type":"turn/start"', '"required":true,"type":"from/the-future"');
  return viewing(file("future.jsonl", log), async (page) => {
    assert.match((await walk(page))[0].messages, /from\/the-future/);
  });
});

test("what is no log gets an error, and no page", () => {
  for (const [words, status, message] of [
    [[file("notes.txt", "Buy milk.\n")], 1, /notes.txt cannot be shown as a session log/],
    [[file("empty.jsonl", "")], 1, /session\/start/],
    [["absent.jsonl"], 2, /there is no log at absent.jsonl/],
    [[file("log.html", released), "log.html"], 1, /would replace the log/],
    [["log.html", "nowhere/page.html"], 1, /cannot write nowhere/],
    [["log.html", "notes.txt"], 2, /usage:/],
  ]) {
    const outcome = view(...words);
    assert.equal(outcome.status, status, outcome.stderr);
    assert.match(outcome.stderr, message);
    assert.ok(!existsSync(join(folder, `${words[0]}.html`)));
  }
});

test("a log of 1,000 steps gives a page of at most five times its size, which draws only a window of it", () => {
  file("story.txt", 'She said "go on".\n'.repeat(10));
  const lines = Array.from({ length: 500 }, (_, turn) => `@read {"path":"story.txt","limit":${turn + 1}}`);
  const log = session("long.jsonl", lines, "--context-window", "10000000");
  return viewing(log, async (page) => {
    assert.ok(statSync(join(folder, `${log}.html`)).size <= 5 * statSync(join(folder, log)).size);
    await page.getByRole("slider").fill("999");
    assert.match(await page.textContent(".status"), /^Request 1,000 of 1,000/);
    assert.ok((await page.locator(".card").count()) < 200);
    await page.locator(".history").getByRole("button", { name: "From the start" }).click();
    assert.ok((await page.locator(".history .card").first().textContent()).endsWith(lines[0]));
    assert.equal(await page.$eval(".history .view", (view) => view.scrollTop), 0);
    await press(page, "Raw body");
    assert.equal(await page.textContent(".raw"), replayed(log, 1000));
  });
});
