// Every page of both editions, searched for each kind of fault. A page is loaded once for all of them.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { before, test } from "node:test";
import * as find from "./faults.js";
import { address, book, CHINESE, drawn, files, home, htmlOf, markdownOf } from "./site.js";
import { DESKTOP, inTab, PHONE, root } from "./support.js";

// One is mdBook's frame for the sidebar, and the other has a test of its own.
const allPages = files.filter((file) => file.endsWith(".html") && !/(^|\/)(toc|404)\.html$/.test(file));
// A Chinese page of code differs from the English one only in a few labels, so one chapter's stand for all.
const isRepeat = (file) => /^zh\/(?!s05_).*\/(diff|sources)\.html$/.test(file);
const pages = allPages.filter((file) => !isRepeat(file));
/** In pixels. */
const SMALLEST_LABEL = { phone: 9, desktop: 12 };

const PROMISES = {
  diagramFaults: "every diagram is whole and legible, on a phone and a desktop, and shows no error",
  widthFaults: "nothing but code is wider than the screen, and no cell is squeezed",
  flagFaults: "no flag breaks across lines",
  titleFaults: "every page has a title, which the sidebar shows",
  switchFaults: "every page shows the switch of language",
  boldFaults: "no bold text shows its asterisks",
  termFaults: "a word leads to the glossary only where the page marks it",
  excerptFaults: "every excerpt's link names its lines",
  stepperFaults: "every stepper fits a phone, and has no blank pane at any step",
  bodyFaults: "every body in a stepper is one that the demo's logs count",
};
const found = Object.fromEntries(Object.keys(PROMISES).map((kind) => [kind, []]));
const places = new Set(files.map((file) => home + file));
const links = new Map();
for (const file of allPages.filter(isRepeat)) {
  for (const [, id] of htmlOf(file).matchAll(/<details class="file" id="([^"]*)"/g)) places.add(`${home}${file}#${id}`);
}

async function inspect(page, file, kinds, smallestLabel) {
  await drawn(page);
  for (const kind of kinds) {
    for (const fault of await page.evaluate(find[kind], smallestLabel)) found[kind].push(`${file}: ${fault}`);
  }
}

before(() =>
  inTab(home, PHONE, async (page) => {
    for (const file of pages) {
      await page.goto(home + file);
      // Both editions show the same recordings.
      const kinds = Object.keys(PROMISES).filter((kind) => kind !== "bodyFaults" || !file.startsWith(CHINESE));
      await inspect(page, file, kinds, SMALLEST_LABEL.phone);
      const { ids, targets, diagrams } = await page.evaluate(() => ({
        ids: [...document.querySelectorAll("[id]")].map(({ id }) => id),
        targets: [...document.links].map(({ href }) => href.replace(/\?lines=[^#]*/, "")),
        diagrams: document.querySelectorAll("pre.diagram").length,
      }));
      for (const id of ids) places.add(`${home}${file}#${id}`);
      for (const target of targets) links.set(target, file);
      const fences = markdownOf(file).match(/^ *```mermaid$/gm)?.length ?? 0;
      if (diagrams !== fences) found.diagramFaults.push(`${file}: ${diagrams} of ${fences} diagrams are drawn`);
      if (diagrams === 0) continue;

      await page.setViewportSize(DESKTOP.viewport);
      await inspect(page, file, ["diagramFaults", "widthFaults"], SMALLEST_LABEL.desktop);
      // Away first, or the diagrams would be drawn once more.
      await page.goto(`${home}get-the-code.html`);
      await page.setViewportSize(PHONE.viewport);
    }
  }));

for (const [kind, promise] of Object.entries(PROMISES)) test(promise, () => assert.deepEqual(found[kind], []));

test("no link is broken", () => {
  const isOurs = (link) => link.startsWith(new URL(home).origin);
  assert.deepEqual([...links].filter(([link]) => isOurs(link) && !places.has(decodeURI(link))), []);
});

test("no file names the folder in which the book was built", () => {
  const paths = [root, join(homedir(), ".cargo")];
  assert.deepEqual(files.filter((file) => paths.some((path) => readFileSync(join(book, file)).includes(path))), []);
});

test("the searches for visible faults find those that are planted", () =>
  inTab(home, PHONE, async (page) => {
    await page.goto(address("s01"));
    await drawn(page);
    await page.evaluate(() => {
      const picture = (width, style, label) =>
        `<pre class="diagram"><svg viewBox="0 0 ${width} 20" style="${style}"><text>${label}</text></svg></pre>`;
      document.querySelector("main h1").outerHTML =
        picture(300, "", "Unsupported markdown: list") + picture(900, "width: 900px", "cut") + picture(900, "", "small") +
        '<p style="width: 3em"><code>--context-window</code></p><a class="term">job</a><p class="from"><a href="#">a.rs</a></p>' +
        "<p>**预测。**后文</p>";
      document.querySelector("#language").remove();
      document.querySelector(".stepper .view").replaceChildren();
    });
    for (const kind of Object.keys(PROMISES).filter((name) => name !== "bodyFaults")) {
      const faults = await page.evaluate(find[kind], SMALLEST_LABEL.phone);
      assert.ok(faults.length >= (kind === "diagramFaults" ? 3 : 1), kind);
    }
  }));
