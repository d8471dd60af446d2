// Colours the pages of code, and marks the lines that an excerpt's link names.
"use strict";

{
  /** mdBook's highlighter is `hljs`. @type {any} */
  const globals = window;

  /** @type {(text: string, language: string) => HTMLElement} */
  const coloured = (text, language) => {
    const element = document.createElement("div");
    element.innerHTML = globals.hljs.highlight(language, text, true).value;
    return element;
  };

  /** A file is coloured whole and then cut into lines, since a string may span several.
   * @type {(text: string, language: string) => HTMLElement[]} */
  const sourceLines = (text, language) => {
    const lines = [document.createElement("div")];
    const texts = document.createTreeWalker(coloured(text, language), NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      const { textContent, parentElement } = texts.currentNode;
      for (const [position, piece] of (textContent ?? "").split("\n").entries()) {
        if (position > 0) lines.push(document.createElement("div"));
        const span = document.createElement("span");
        span.className = parentElement?.className ?? "";
        span.textContent = piece;
        lines[lines.length - 1].append(span);
      }
    }
    return lines;
  };

  /** @type {(line: string) => string} */
  const kindOfChange = (line) => {
    if (/^(@@|diff |index |new file |deleted file |--- [a/]|\+\+\+ [b/])/.test(line)) return "hunk";
    return { "+": "added", "-": "removed" }[line[0]] ?? "";
  };

  /** Each line is coloured alone, since a hunk may start anywhere.
   * @type {(lines: string[], language: string) => HTMLElement[]} */
  const changedLines = (lines, language) =>
    lines.map((line, position) => {
      const kind = kindOfChange(line);
      const otherSide = line.startsWith("-") ? "+" : "-";
      let above = position - 1;
      while (lines[above]?.startsWith(otherSide)) above -= 1;
      const continuesString = language === "rust" && kind !== "hunk" && lines[above]?.endsWith("\\");
      const element = coloured((continuesString ? '"' : "") + line.slice(1), kind === "hunk" ? "plaintext" : language);
      if (continuesString) element.innerHTML = element.innerHTML.replace('>"', ">");
      element.prepend(line.slice(0, 1));
      element.className = kind;
      return element;
    });

  /** @type {(file: Element) => HTMLElement} */
  const colour = (file) => {
    const listing = /** @type {HTMLElement} */ (file.querySelector("pre"));
    if (listing.childElementCount > 0) return listing;
    const [text, language] = [listing.textContent ?? "", listing.dataset.language ?? "plaintext"];
    if (listing.matches(".source")) listing.replaceChildren(...sourceLines(text, language));
    else listing.replaceChildren(...changedLines(text.split("\n"), language));
    return listing;
  };

  // A file is coloured once it is open and near the screen: a late chapter has too many to do at once.
  const colourOpenFiles = (/** @type {IntersectionObserverEntry[]} */ entries) => {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting && target.matches("[open]")) colour(target);
    }
  };
  const watcher = new IntersectionObserver(colourOpenFiles, { rootMargin: "400px" });
  for (const file of document.querySelectorAll("details.file")) {
    watcher.observe(file);
    file.querySelector("summary")?.addEventListener("click", () => colour(file));
  }

  /** The address is such as `?lines=12-15,20-20#src/agent.rs`. */
  const openLinkedFile = () => {
    const file = document.querySelector("details.file:target");
    if (!file) return;
    file.setAttribute("open", "");
    const lines = [...colour(file).children];
    for (const range of new URLSearchParams(location.search).get("lines")?.split(",") ?? []) {
      const [first, last] = range.split("-").map(Number);
      for (const line of lines.slice(first - 1, last)) line.classList.add("shown");
    }
    (file.querySelector(".shown") ?? file).scrollIntoView();
  };
  addEventListener("hashchange", openLinkedFile);
  addEventListener("load", openLinkedFile);
}
