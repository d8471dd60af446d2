// Ranks the sections in mdBook's search. Its own ranking cannot tell `--continue` from "continues",
// and finds no Chinese.
"use strict";

{
  /** @typedef {{title: string, breadcrumbs: string, body: string}} Section */

  /** mdBook's scripts add `elasticlunr` and `search`. @type {any} */
  const globals = window;
  /** src/page.rs puts these marks around tabs and hidden answers. */
  const UNSEARCHED = /⟦[^⟧]*⟧?|⟧/g;
  const REFERENCE = "docs/reference.html";
  /** A flag, a command, or the name of a tool or a variable. */
  const LISTED_IN_REFERENCE = /^[-/]|_/;
  const WEIGHT = { reference: 100, heading: 10, pageTitle: 4 };
  /** More mentions than this say only that a section is long. */
  const MOST_MENTIONS = 5;
  const CHINESE = /\p{Script=Han}/u;
  /** Chinese is a word of its own even where no space parts it from Latin letters. */
  const WORD = /\p{Script=Han}+|[^\p{Script=Han}\s，。、：；？！（）“”]+/gu;
  /** In characters, on each side of the word that was found. */
  const TEASER = { before: 30, after: 70 };

  /** Matches at the start of a word, and lets an English word end differently. @type {(word: string) => RegExp} */
  const patternOf = (word) => {
    const stem = /^[a-z]+$/.test(word) ? globals.elasticlunr.stemmer(word).replace(/(?<=...)i$/, "") : word;
    const start = word.startsWith(stem) ? stem : word;
    const boundary = /^[a-z]/.test(start) ? "(?<![a-z])" : "";
    return new RegExp(boundary + start.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi");
  };

  /** Zero, unless the section has every word. @type {(section: Section, patterns: RegExp[]) => number} */
  const scoreOf = ({ title, breadcrumbs, body }, patterns) => {
    let total = 0;
    for (const pattern of patterns) {
      let score = Math.min(MOST_MENTIONS, body.match(pattern)?.length ?? 0);
      if (title.match(pattern)) score += WEIGHT.heading;
      if (breadcrumbs.match(pattern)) score += WEIGHT.pageTitle;
      if (score === 0) return 0;
      total += score;
    }
    return total;
  };

  /** mdBook cuts a result's text, and marks its words, at spaces. Chinese has too few of those.
   * @type {(body: string, patterns: RegExp[]) => string} */
  const teaserOf = (body, patterns) => {
    if (!CHINESE.test(body)) return body;
    const found = patterns.map((pattern) => body.search(pattern)).find((position) => position >= 0) ?? 0;
    let teaser = body.slice(Math.max(0, found - TEASER.before), found + TEASER.after);
    for (const pattern of patterns) teaser = teaser.replace(pattern, (word) => (CHINESE.test(word) ? ` ${word} ` : word));
    return teaser;
  };

  /** @type {(query: string) => {ref: string, doc: Section, score: number}[]} */
  const find = (query) => {
    const words = query.toLowerCase().match(WORD) ?? [query];
    const telling = words.filter((word) => globals.elasticlunr.stopWordFilter(word));
    const patterns = (telling.length > 0 ? telling : words).map(patternOf);
    const results = [];
    for (const [ref, section] of Object.entries(globals.search.index.documentStore.docs)) {
      const doc = { ...section, body: section.body.replace(UNSEARCHED, " ") };
      const score = scoreOf(doc, patterns);
      const isListed = LISTED_IN_REFERENCE.test(query) && globals.search.doc_urls[ref].startsWith(REFERENCE);
      if (score === 0) continue;
      doc.body = teaserOf(doc.body, patterns);
      results.push({ ref, doc, score: isListed ? score + WEIGHT.reference : score });
    }
    return results.sort((a, b) => b.score - a.score);
  };

  // mdBook fetches its index when the search first opens, and may search as soon as it has come.
  const takeOver = (/** @type {Event} */ event) => {
    const isIndex = event.target instanceof Element && event.target.id === "mdbook-search-index";
    if (isIndex) globals.elasticlunr.Index.prototype.search = find;
  };
  document.addEventListener("load", takeOver, { capture: true });

  /** @type {(target: EventTarget | null) => target is Element} */
  const isSearchBar = (target) => target instanceof Element && target.id === "mdbook-searchbar";

  // mdBook waits for a key. Pasted text comes without one, and so does a word from an input method.
  const searchAgain = (/** @type {Event} */ event) => {
    const isUnfinished = event instanceof InputEvent && event.isComposing;
    if (isSearchBar(event.target) && !isUnfinished) event.target.dispatchEvent(new Event("keyup"));
  };
  document.addEventListener("input", searchAgain);
  document.addEventListener("compositionend", searchAgain);

  // While a word is being composed, Enter, Escape and the arrows belong to the input method.
  const leaveToInputMethod = (/** @type {KeyboardEvent} */ event) => {
    if (isSearchBar(event.target) && event.isComposing) event.stopPropagation();
  };
  document.addEventListener("keydown", leaveToInputMethod, { capture: true });
  document.addEventListener("keyup", leaveToInputMethod, { capture: true });
}
