// The Chinese edition: what it holds, the switch between the editions, and its search.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { address, book, CHINESE, drawn, files, folderOf, home, htmlOf, markdownOf } from "./site.js";
import { chapters, DESKTOP, inTab, PHONE, press } from "./support.js";

const pages = files.filter((file) => file.endsWith(".html") && file !== "404.html");
const englishPages = pages.filter((file) => !file.startsWith(CHINESE));
const onDisk = pathToFileURL(join(book, "/")).href;
const mainOf = (file) => /<main>.*<\/main>/s.exec(htmlOf(file))?.[0] ?? "";

async function switchLanguage(page) {
  const lang = await page.getAttribute("#language", "hreflang");
  // A real click would first scroll the menu bar into view, which a reader does by a few pixels.
  await page.dispatchEvent("#language", "click");
  await page.locator(`html[lang="${lang}"]`).waitFor();
  await page.waitForLoadState();
  await drawn(page);
}

/** mdBook may scroll smoothly, so this waits. */
async function comesNearTheTop(locator) {
  const isNear = (element) => element.getBoundingClientRect().top >= 0 && element.getBoundingClientRect().top < 250;
  await locator.page().waitForFunction(isNear, await locator.elementHandle());
}

test("both editions have the same pages, and neither shows a twin as a page, a file or a link", () => {
  const chinesePages = pages.filter((file) => file.startsWith(CHINESE));
  assert.deepEqual(chinesePages.sort(), englishPages.map((file) => CHINESE + file).sort());
  assert.deepEqual(files.filter((file) => file.includes(".zh.")), []);
  const leak = /(href|id)="[^"]*\.zh\.(md|html)|<p><a href="[^"]*">(中文|English)<\/a><\/p>/;
  assert.deepEqual(pages.filter((file) => leak.test(mainOf(file))), []);
});

test("each Chinese section also has the anchor of the English one in its position", () => {
  const heading = /(?:<div class="english-anchor" id="([^"]*)"><\/div>\s*)?<h[2-6] id="([^"]*)"/g;
  const anchorsOf = (file) => [...mainOf(file).matchAll(heading)].map(([, english, own]) => english ?? own);
  for (const file of englishPages) assert.deepEqual(anchorsOf(CHINESE + file), anchorsOf(file), file);
});

test("the banners of every guided diff are in Chinese", () => {
  for (const chapter of chapters) {
    const banners = mainOf(`${CHINESE}${chapter}/diff.html`).match(/(?<=<p class="whole">)[^<]*/g);
    assert.deepEqual(banners.filter((banner) => /[a-z]/.test(banner)), [], chapter);
  }
});

test("a page with no twin says so, and shows its English text", () => {
  assert.match(mainOf(`${CHINESE}docs/book.html`), /本页没有中文版.*Building the book/s);
  assert.doesNotMatch(mainOf(`${CHINESE}index.html`), /class="notice"/);
});

for (const [name, top, screen] of [["a phone", home, PHONE], ["a desktop, from the disk", onDisk, DESKTOP]]) {
  test(`the switch keeps the page and the section being read, on ${name}`, () =>
    inTab(top, screen, async (page) => {
      const path = `${folderOf("s05")}/index.html`;
      await page.goto(top + path);
      await page.click("#language");
      await page.waitForURL(top + CHINESE + path);
      await drawn(page);

      const headings = page.locator("main h2");
      await headings.nth(4).evaluate((heading) => heading.scrollIntoView());
      await switchLanguage(page);
      await comesNearTheTop(headings.nth(4));
      // The address now names a section that the reader has left.
      await headings.nth(6).evaluate((heading) => heading.scrollIntoView());
      await switchLanguage(page);
      await comesNearTheTop(headings.nth(6));
      assert.match(await headings.nth(6).textContent(), /\p{Script=Han}/u);
    }));
}

test("the switch keeps the stepper's request, and an excerpt's lines", () =>
  inTab(home, PHONE, async (page) => {
    await page.goto(address("s05"));
    await drawn(page);
    await press(page, "Next →");
    await switchLanguage(page);
    assert.match(await page.textContent(".status"), /^请求 2，共/);

    await page.locator(".from a").last().click();
    await page.locator(".shown").first().waitFor();
    const [chinese, lines] = [page.url(), await page.locator(".shown").allTextContents()];
    await switchLanguage(page);
    assert.equal(page.url(), chinese.replace(`/${CHINESE}`, "/"));
    assert.deepEqual(await page.locator(".shown").allTextContents(), lines);
  }));

test("a Chinese term leads to its row in the glossary, and the switch keeps that row", () =>
  inTab(home, {}, async (page) => {
    await page.goto(address("s05", "index", CHINESE));
    await drawn(page);
    await page.locator("a.term", { hasText: "投影" }).first().click();
    assert.equal(await page.innerText("td:has(:target)"), "投影（projection）");
    assert.equal(await page.textContent("#mdbook-sidebar a.active"), "术语表");
    await switchLanguage(page);
    assert.equal(await page.innerText("td:has(:target)"), "projection");
  }));

for (const [name, top] of [["a server", home], ["the disk", onDisk]]) {
  test(`search finds a Chinese word within a longer one, and marks it, from ${name}`, () =>
    inTab(top, PHONE, async (page) => {
      await page.goto(`${top}${CHINESE}get-the-code.html?search=压缩`);
      const result = page.locator("#mdbook-searchresults li", { hasText: /上下文\s*压缩/ }).first();
      await result.waitFor();
      assert.match(await page.textContent("#mdbook-searchresults-header"), /^“压缩”有 \d+ 条结果/);
      assert.equal(await page.locator(".teaser em").first().textContent(), "压缩");
      for (const teaser of await page.locator(".teaser").allTextContents()) assert.ok(teaser.length < 400, teaser);
      await result.locator("a").click();
      await page.locator("main mark", { hasText: "压缩" }).first().waitFor({ state: "attached" });
      assert.ok(page.url().startsWith(top + CHINESE));
    }));
}

test("search takes a word from an input method, and leaves it the Enter key until then", () =>
  inTab(home, {}, async (page) => {
    const start = `${home}${CHINESE}get-the-code.html`;
    await page.goto(`${start}?search=agent`);
    await page.locator("#mdbook-searchresults a").first().waitFor();
    const bar = page.getByPlaceholder("搜索本书");
    await bar.selectText();
    const keyboard = await page.context().newCDPSession(page);
    await keyboard.send("Input.imeSetComposition", { text: "ya'suo", selectionStart: 6, selectionEnd: 6 });
    await bar.dispatchEvent("keydown", { key: "Enter", isComposing: true });
    await keyboard.send("Input.insertText", { text: "压缩" });
    await page.locator(".teaser em", { hasText: "压缩" }).first().waitFor();
    assert.ok(page.url().startsWith(start));
  }));

test("search needs no space between Chinese and English, and leaves out a hidden answer", () =>
  inTab(home, {}, async (page) => {
    await page.goto(`${home}${CHINESE}get-the-code.html?search=子agent`);
    await page.locator("#mdbook-searchresults a").first().waitFor();
    const folds = markdownOf(`${CHINESE}${folderOf("s05")}/index.html`).match(/<details>.*?<\/details>/gs).join("");
    const [longest] = folds.match(/\p{Script=Han}+/gu).sort((a, b) => b.length - a.length);
    await page.getByRole("searchbox").fill(longest);
    await page.getByText(`没有找到“${longest}”。`).waitFor();
  }));
