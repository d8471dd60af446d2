// Ranks the sections in mdBook's search. Its own ranking cannot tell `--continue` from "continues".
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

  /** @type {(query: string) => {ref: string, doc: Section, score: number}[]} */
  const find = (query) => {
    const words = query.toLowerCase().split(/\s+/);
    const telling = words.filter((word) => globals.elasticlunr.stopWordFilter(word));
    const patterns = (telling.length > 0 ? telling : words).map(patternOf);
    const results = [];
    for (const [ref, section] of Object.entries(globals.search.index.documentStore.docs)) {
      const doc = { ...section, body: section.body.replace(UNSEARCHED, " ") };
      const score = scoreOf(doc, patterns);
      const isListed = LISTED_IN_REFERENCE.test(query) && globals.search.doc_urls[ref].startsWith(REFERENCE);
      if (score > 0) results.push({ ref, doc, score: isListed ? score + WEIGHT.reference : score });
    }
    return results.sort((a, b) => b.score - a.score);
  };

  // mdBook fetches its index when the search first opens, and may search as soon as it has come.
  const takeOver = (/** @type {Event} */ event) => {
    const isIndex = event.target instanceof Element && event.target.id === "mdbook-search-index";
    if (isIndex) globals.elasticlunr.Index.prototype.search = find;
  };
  document.addEventListener("load", takeOver, { capture: true });

  // mdBook waits for a key, and pasted text comes without one.
  document.addEventListener("input", ({ target }) => {
    if (target instanceof Element && target.id === "mdbook-searchbar") target.dispatchEvent(new Event("keyup"));
  });
}
