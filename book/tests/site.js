// Serves the book in target/book as a static host would, from a folder that is not the server's top.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join, relative } from "node:path";
import { after } from "node:test";
import { chapters, root } from "./support.js";

export const book = join(root, "target/book");
assert.ok(existsSync(book), "run scripts/book first");
const FOLDER = "/some/folder/";
const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml" };
export const files = readdirSync(book, { recursive: true, withFileTypes: true })
  .filter((entry) => entry.isFile())
  .map((entry) => relative(book, join(entry.parentPath ?? entry.path, entry.name)));

const server = createServer((request, response) => {
  const asked = decodeURI(request.url.split("?")[0]).slice(FOLDER.length);
  const isFound = request.url.startsWith(FOLDER) && files.includes(asked);
  const file = isFound ? asked : "404.html";
  response.writeHead(isFound ? 200 : 404, {
    "content-type": TYPES[extname(file)] ?? "application/octet-stream",
    "cache-control": "max-age=600",
    "content-security-policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data:",
  });
  response.end(readFileSync(join(book, file)));
});
await once(server.listen(0, "127.0.0.1"), "listening");
after(() => server.close());

export const home = `http://127.0.0.1:${server.address().port}${FOLDER}`;
export const CHINESE = "zh/";
export const folderOf = (name) => chapters.find((folder) => folder.startsWith(name));
export const address = (name, page = "index", edition = "") => `${home}${edition}${folderOf(name)}/${page}.html`;

/** The Markdown that a page was made from, or nothing if the book generates it. */
export function markdownOf(file) {
  const stem = file.replace(/^zh\//, "").replace(/index\.html$/, "README.html").replace(/\.html$/, "");
  const names = file.startsWith(CHINESE) ? [`${stem}.zh.md`, `${stem}.md`] : [`${stem}.md`];
  const source = names.map((name) => join(root, name)).find(existsSync);
  return source ? readFileSync(source, "utf8") : "";
}

export const htmlOf = (file) => readFileSync(join(book, file), "utf8");

/** Waits until each diagram is drawn for the page's present width. */
export function drawn(page) {
  return page.evaluate(() => new Promise((resolve) => {
    const main = document.querySelector("main");
    const isDrawn = ({ dataset }) => dataset.drawnFor?.endsWith(` ${main.clientWidth}`);
    const check = () => [...main.querySelectorAll("pre.diagram")].every(isDrawn) && resolve();
    new MutationObserver(check).observe(main, { subtree: true, attributeFilter: ["data-drawn-for"] });
    check();
  }));
}
