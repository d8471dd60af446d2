// The book in target/book, served from a folder that is not the server's top.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { after, test } from "node:test";
import { assertFits, chapters, inTab, PHONE, root, walk } from "./support.js";

const book = join(root, "target/book");
assert.ok(existsSync(book), "run scripts/book first");
const FOLDER = "/some/folder/";
const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml" };
const files = readdirSync(book, { recursive: true });
// mdBook's own two pages are a frame, and a page for the top of a server.
const pages = files.filter((file) => file.endsWith(".html") && !["toc.html", "404.html"].includes(file));

const server = createServer((request, response) => {
  const file = decodeURI(request.url.split("?")[0]).slice(FOLDER.length);
  if (!files.includes(file)) return response.writeHead(404).end();
  response.writeHead(200, { "content-type": TYPES[extname(file)] ?? "application/octet-stream" });
  response.end(readFileSync(join(book, file)));
});
await once(server.listen(0, "127.0.0.1"), "listening");
after(() => server.close());
const home = `http://127.0.0.1:${server.address().port}${FOLDER}`;

const folderOf = (name) => chapters.find((folder) => folder.startsWith(name));
const address = (name, page = "index") => `${home}${folderOf(name)}/${page}.html`;

async function stepsOf(name) {
  let steps;
  await inTab(home, {}, async (page) => {
    await page.goto(address(name));
    steps = await walk(page);
  });
  return steps;
}

test("every page loads cleanly, draws its diagrams, fits a phone and has no broken link", async () => {
  const [places, links] = [new Set(files.map((file) => home + file)), new Map()];
  await inTab(home, PHONE, async (page) => {
    for (const file of pages) {
      await page.goto(home + file);
      const source = join(root, file.replace(/index\.html$/, "README.html").replace(/html$/, "md"));
      const diagrams = existsSync(source) ? readFileSync(source, "utf8").split("\n```mermaid\n").length - 1 : 0;
      if (diagrams > 0) await page.locator("pre.mermaid > svg").nth(diagrams - 1).waitFor();
      await assertFits(page);
      const ids = await page.$$eval("[id]", (all) => all.map((element) => element.id));
      for (const id of ids) places.add(`${home}${file}#${id}`);
      for (const link of await page.$$eval("a[href]", (all) => all.map((a) => a.href))) links.set(link, file);
    }
  });
  const isOurs = (link) => link.startsWith(new URL(home).origin);
  assert.deepEqual([...links].filter(([link]) => isOurs(link) && !places.has(decodeURI(link))), []);
});

test("each chapter whose demo scripts a model has a stepper, whose bodies are those that its logs count", async () => {
  await inTab(home, {}, async (page) => {
    for (const chapter of chapters) {
      if (!/Line::(say|call)/.test(readFileSync(join(root, chapter, "src/demo.rs"), "utf8"))) continue;
      await page.goto(address(chapter));
      const steps = await walk(page);
      assert.ok(steps.length > 0, chapter);
      for (const { body, events } of steps) {
        assert.ok(JSON.parse(body).messages.length > 0, chapter);
        const logged = `request/start {"bytes":${Buffer.byteLength(body)}}`;
        if (chapter >= "s05") assert.ok(events.some((event) => event.endsWith(logged)), `${chapter}: ${logged}`);
      }
    }
  });
});

test("the history grows in s01, a result goes back in s02, and a call is denied in s04", async () => {
  const [before, last] = (await stepsOf("s01")).slice(-2);
  assert.equal(last.prefix, before.body.slice(0, -"]}".length));
  assert.equal(last.fresh.length, 2);
  assert.ok(before.reply.endsWith(last.fresh[0]));
  assert.ok((await stepsOf("s02")).some(({ fresh }) => fresh.at(-1).includes("exit code")));
  const denied = (await stepsOf("s04")).find(({ fresh }) => fresh.at(-1).includes("Denied. The user"));
  assert.match(denied.conversation, /Allow /);
});

test("a child has its own context in s09, and a summary replaces the history in s10", async () => {
  const child = (await stepsOf("s09")).find(({ status }) => status.includes("explorer-1"));
  assert.equal(child.prefix, "");
  assert.doesNotMatch(child.body, /spawn_agent/);
  const steps = await stepsOf("s10");
  const summarised = steps[steps.findIndex(({ status }) => status.includes("summariser")) + 1];
  assert.match(summarised.messages, /does not extend the one before/);
});

test("the arrow keys move the stepper, and do not turn the page", () =>
  inTab(home, {}, async (page) => {
    await page.goto(address("s02"));
    await page.getByRole("button", { name: "Next →" }).focus();
    for (const key of ["Enter", "ArrowRight", "ArrowLeft"]) await page.keyboard.press(key);
    assert.match(await page.textContent(".status"), /^Request 2 of/);
    assert.equal(page.url(), address("s02"));
  }));

test("the front page plays, unless the reader wants no motion", async () => {
  await inTab(home, {}, async (page) => {
    await page.goto(`${home}index.html`);
    await page.locator(".status", { hasText: "Request 2 of" }).waitFor();
  });
  await inTab(home, { reducedMotion: "reduce" }, async (page) => {
    await page.goto(`${home}index.html`);
    assert.equal(await page.getByRole("button", { name: "Play", exact: true }).count(), 1);
  });
});

test("an excerpt leads to its file in colour, and a term to the glossary", () =>
  inTab(home, {}, async (page) => {
    await page.goto(address("s03"));
    const name = await page.locator(".from a").first().textContent();
    await page.locator(".from a").first().click();
    await page.locator(".file[open] .hljs-keyword").first().waitFor();
    const text = readFileSync(join(root, folderOf("s03"), name), "utf8");
    assert.equal(await page.textContent(".file[open] pre"), text.trimEnd());

    await page.goto(address("s06"));
    const term = (await page.locator("a.term").first().textContent()).toLowerCase().replace(/s$/, "");
    await page.locator("a.term").first().click();
    assert.ok((await page.textContent("td:has(:target)")).includes(term));
  }));

test("a guided diff shows its lesson, and keeps its plumbing behind a line", () =>
  inTab(home, {}, async (page) => {
    await page.goto(address("s01", "diff"));
    assert.ok(await page.locator("[id='src/main.rs'] .added .hljs-keyword").first().isVisible());
    assert.equal(await page.locator("[id='src/cli.rs'][open]").count(), 0);
    await page.click("[id='src/cli.rs'] summary");
    await page.locator("[id='src/cli.rs'] .added").first().waitFor();
  }));

test("search finds a chapter", () =>
  inTab(home, {}, async (page) => {
    await page.goto(`${home}index.html`);
    await page.keyboard.press("s");
    await page.getByRole("searchbox").pressSequentially("compaction");
    await page.locator(`#mdbook-searchresults a[href*="${folderOf("s10")}"]`).first().waitFor();
  }));
