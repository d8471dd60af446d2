// Finding one's way in the book: links, arrows, search and the code.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { address, book, CHINESE, drawn, folderOf, home, markdownOf } from "./site.js";
import { chapters, inTab, PHONE, root } from "./support.js";

const trimmedLines = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);

test("an excerpt leads to its lines, which are marked, numbered and in view", () =>
  inTab(home, {}, async (page) => {
    await page.goto(address("s03"));
    await drawn(page);
    const link = page.locator(".from a").last();
    const [name, excerpt] = [await link.textContent(), await page.locator(".from + pre code").last().textContent()];
    await link.click();
    await page.locator(".file[open] .shown").first().waitFor();
    const marked = await page.locator(".shown").allTextContents();
    assert.deepEqual(trimmedLines(marked.join("\n")), trimmedLines(excerpt).filter((line) => line !== "// ..."));
    const { y } = await page.locator(".shown").first().boundingBox();
    assert.ok(y > 0 && y < page.viewportSize().height, `the first line is ${y} px down`);

    const lines = page.locator(".file[open] pre > div");
    const text = readFileSync(join(root, folderOf("s03"), name), "utf8");
    assert.equal((await lines.allTextContents()).join("\n"), text.trimEnd());
    assert.equal(await lines.first().evaluate((line) => getComputedStyle(line, "::before").content), "counter(line)");
    assert.ok((await page.locator(".file[open] .hljs-keyword").count()) > 0);
  }));

test("a term leads to its row in the glossary, which the sidebar lists", () =>
  inTab(home, {}, async (page) => {
    const hasTerm = (chapter) => readFileSync(join(book, chapter, "index.html"), "utf8").includes('class="term"');
    await page.goto(address(chapters.find(hasTerm)));
    await drawn(page);
    const term = (await page.locator("a.term").first().textContent()).toLowerCase().replace(/s$/, "");
    await page.locator("a.term").first().click();
    assert.ok((await page.textContent("td:has(:target)")).toLowerCase().includes(term));
    assert.equal(await page.textContent("#mdbook-sidebar a.active"), "Glossary");
  }));

test("a guided diff shows its lesson, and keeps its supporting code behind a line", () =>
  inTab(home, {}, async (page) => {
    await page.goto(address("s02", "diff"));
    await page.locator(".file[open] .added .hljs-keyword").first().waitFor();
    const folded = page.locator("h2 ~ .file").first();
    assert.equal(await folded.getAttribute("open"), null);
    await folded.locator("summary").click();
    await folded.locator(".added").first().waitFor();
  }));

test("a solution's patch is in colour", () =>
  inTab(home, {}, async (page) => {
    await page.goto(`${home}files.html#tests/solutions/s02.patch`);
    await page.locator(".file[open] .added .hljs-keyword").first().waitFor();
  }));

test("the arrow after each chapter leads to the next chapter", () => {
  for (const [position, next] of chapters.slice(1).entries()) {
    const html = readFileSync(join(book, chapters[position], "index.html"), "utf8");
    assert.equal(/rel="next[^>]*href="([^"]*)"/.exec(html)[1], `../${next}/index.html`);
  }
});

test("an arrow key scrolls wide code, and turns the page only from outside it", () =>
  inTab(home, PHONE, async (page) => {
    await page.goto(address("s01"));
    await drawn(page);
    await page.locator("code.goes-on").first().click();
    await page.keyboard.press("ArrowRight");
    await page.waitForFunction(() => document.activeElement.scrollLeft > 0);
    assert.equal(page.url(), address("s01"));
    await page.evaluate(() => document.activeElement.blur());
    await page.keyboard.press("ArrowRight");
    await page.waitForURL(address("s02"));
  }));

test("search finds a flag in the reference and a subject in its chapter, and shows only prose", () =>
  inTab(home, {}, async (page) => {
    const first = page.locator("#mdbook-searchresults a").first();
    await page.goto(`${home}index.html?search=--continue`);
    assert.match(await first.getAttribute("href"), /^docs\/reference\.html/);
    await page.getByRole("searchbox").fill("compaction");
    await page.locator(`#mdbook-searchresults li:nth-child(-n+5) a[href*="${folderOf("s10")}"]`).first().waitFor();

    const textsFound = (query) =>
      page.evaluate((words) => window.elasticlunr.Index.prototype.search(words).map(({ doc }) => doc.body), query);
    const everything = (await textsFound("")).join("\n").replace(/\s+/g, " ");
    assert.doesNotMatch(everything, /flowchart (LR|TB|TD)|sequenceDiagram|Guided diff ?Sources|[⟦⟧]/);
    const folds = chapters.flatMap((chapter) => markdownOf(`${chapter}/index.html`).match(/<details>.*?<\/details>/gs) ?? []);
    // A long run of plain words reads the same in Markdown and on the page.
    const phrases = folds.map((fold) => /[a-z ,]{60}/.exec(fold)?.[0]).filter(Boolean);
    assert.ok(phrases.length > 0);
    assert.deepEqual(phrases.filter((phrase) => everything.includes(phrase)), []);
  }));

for (const [edition, label] of [["", "Get the code"], [CHINESE, "获取代码"]]) {
  test(`a chapter leads to "${label}", and the commands there give a clone of it`, (context) =>
    inTab(home, {}, async (page) => {
      const folder = mkdtempSync(join(tmpdir(), "code-"));
      context.after(() => rmSync(folder, { recursive: true }));
      await page.goto(address("s01", "diff", edition));
      await page.locator("main").getByRole("link", { name: label }).click();
      const [download] = await Promise.all([page.waitForEvent("download"), page.click("main a[download]")]);
      await download.saveAs(join(folder, download.suggestedFilename()));
      const commands = await page.locator("main pre code").last().textContent();
      const clone = execFileSync("bash", ["-ec", `${commands}\npwd`], { cwd: folder, encoding: "utf8", stdio: "pipe" }).trim();
      for (const file of ["Cargo.lock", "README.zh.md", "scripts/diff", `${chapters.at(-1)}/src/main.rs`]) {
        assert.deepEqual(readFileSync(join(clone, file)), readFileSync(join(root, file)));
      }
      assert.ok(statSync(join(clone, "scripts/diff")).mode & 0o100);
    }));
}

test("the page for a missing address finds its edition's front page from any folder", () =>
  inTab(home, { ...PHONE, expectsMissing: true }, async (page) => {
    for (const top of [home, home + CHINESE]) {
      await page.goto(`${top}no/such/page.html`);
      await page.locator(`section:first-child a[href="${top}index.html"]`).click();
      await page.locator("figure.autoplay").waitFor();
    }
  }));

test("links have a contrast of at least 4.5 to 1 in every theme", () =>
  inTab(home, {}, async (page) => {
    const luminance = (colour) => {
      const linear = (part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
      const [red, green, blue] = colour.match(/\d+/g).map((part) => linear(part / 255));
      return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
    };
    await page.goto(`${home}get-the-code.html`);
    for (const theme of ["light", "rust", "coal", "navy", "ayu"]) {
      const colours = await page.evaluate((name) => {
        document.documentElement.className = `js ${name}`;
        const [link, ground] = ["main p a", "html"].map((selector) => getComputedStyle(document.querySelector(selector)));
        return [link.color, ground.backgroundColor];
      }, theme);
      const [darker, lighter] = colours.map(luminance).sort((a, b) => a - b);
      assert.ok((lighter + 0.05) / (darker + 0.05) >= 4.5, theme);
    }
  }));
