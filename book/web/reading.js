// Fits a page's tables and code to the width of the screen.
"use strict";

{
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  /** A cell with more letters than this needs a column wide enough for a few words. */
  const SHORT_CELL = 30;

  /** A Chinese character is as wide as two letters. @type {(text: string) => number} */
  const lettersIn = (text) => text.replace(/\p{Script=Han}/gu, "xx").length;

  /** A browser would break a line after either hyphen of `--continue`. @type {(code: Element) => void} */
  const keepFlagsWhole = (code) => {
    for (const node of [...code.childNodes]) {
      if (!(node instanceof Text) || !node.data.includes("-")) continue;
      const pieces = node.data.split(/((?<![\w-])--?[\w-]*)/).map((piece) => {
        if (!piece.startsWith("-")) return piece;
        return Object.assign(document.createElement("span"), { className: "flag", textContent: piece });
      });
      node.replaceWith(...pieces);
    }
  };

  /** @type {(table: HTMLTableElement) => void} */
  const labelCells = (table) => {
    for (const cell of table.querySelectorAll("td")) {
      cell.dataset.column = table.rows[0].cells[cell.cellIndex].textContent ?? "";
      cell.classList.toggle("long", lettersIn(cell.textContent ?? "") > SHORT_CELL);
    }
  };

  /** A table that is too wide becomes a list, with each row's cells one below the other. */
  const stackWideTables = () => {
    const wrappers = [...main.querySelectorAll(".table-wrapper")];
    for (const wrapper of wrappers) wrapper.classList.remove("stacked");
    const tooWide = wrappers.filter((wrapper) => wrapper.scrollWidth > wrapper.clientWidth);
    for (const wrapper of tooWide) wrapper.classList.add("stacked");
  };

  /** A phone shows no scroll bar, so the edge of a wide block fades. @type {(block: Element) => void} */
  const hintAtMore = (block) => {
    block.classList.toggle("goes-on", block.scrollLeft + block.clientWidth < block.scrollWidth - 1);
  };

  const blocks = [.../** @type {NodeListOf<HTMLElement>} */ (main.querySelectorAll("pre > code"))];
  for (const block of blocks) {
    block.tabIndex = 0;
    block.addEventListener("scroll", () => hintAtMore(block));
  }
  main.querySelectorAll(":not(pre) > code").forEach(keepFlagsWhole);
  main.querySelectorAll("table").forEach(labelCells);

  const fit = () => {
    stackWideTables();
    blocks.forEach(hintAtMore);
  };
  fit();
  addEventListener("resize", fit);
  document.fonts.addEventListener("loadingdone", fit);
  // The sidebar slides in or out, and a fold opens.
  document.getElementById("mdbook-page-wrapper")?.addEventListener("transitionend", fit);
  main.addEventListener("toggle", fit, { capture: true });

  // mdBook turns the page at an arrow key. Within the page, the key belongs to what has the focus.
  main.addEventListener("keydown", (event) => {
    if (event.key === "ArrowLeft" || event.key === "ArrowRight") event.stopPropagation();
  });
}
