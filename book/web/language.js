// Puts a link in the menu bar, which leads to the same place in the other edition.
"use strict";

{
  const isChinese = document.documentElement.lang === "zh-CN";
  const other = isChinese
    ? { folder: "../", name: "English", lang: "en" }
    : { folder: "zh/", name: "中文", lang: "zh-CN" };
  /** This script lies at the top of its edition. */
  const top = new URL(".", /** @type {HTMLScriptElement} */ (document.currentScript).src);
  const twin = new URL(other.folder + (location.pathname.slice(top.pathname.length) || "index.html"), top);
  /** A section that starts above this share of the screen's height is taken to be the one being read. */
  const READING_LINE = 0.4;

  /** Both editions know a section by its English anchor: see src/anchors.rs. @type {(place: Element) => string} */
  const sharedAnchor = (place) => {
    const before = place.previousElementSibling;
    return `#${before?.matches(".english-anchor") ? before.id : place.id}`;
  };

  /** @type {(element: Element) => boolean} */
  const isOnScreen = (element) => {
    const box = element.getBoundingClientRect();
    return box.bottom >= 0 && box.top < innerHeight;
  };

  /** The address is more exact than a section, but the reader may have scrolled away from it. */
  const presentAnchor = () => {
    const hasStep = location.hash.startsWith("#request-");
    const named = document.querySelector(hasStep ? ".stepper" : "main :target:not(h1)");
    if (named && isOnScreen(named)) return hasStep ? location.hash : sharedAnchor(named);

    const sections = [...document.querySelectorAll("main :is(h2, h3, h4, details.file)")];
    const begun = sections.filter((each) => each.getBoundingClientRect().top < READING_LINE * innerHeight);
    const current = begun.find((each) => each.getBoundingClientRect().top > -1) ?? begun.at(-1);
    if (current && scrollY > 0) return sharedAnchor(current);
    return hasStep ? location.hash : "";
  };

  /** `?lines=` counts the lines of the file that the address names, and of no other.
   * @type {(anchor: string) => string} */
  const queryFor = (anchor) => (location.search.startsWith("?lines=") && anchor !== location.hash ? "" : location.search);

  const link = Object.assign(document.createElement("a"), {
    id: "language",
    href: twin.href,
    textContent: other.name,
    lang: other.lang,
    hreflang: other.lang,
  });
  const aim = () => {
    const anchor = presentAnchor();
    link.href = twin.href + queryFor(anchor) + anchor;
  };
  // Not only at a click, since the link may be copied or opened in a new tab.
  for (const type of ["pointerdown", "focus", "click"]) link.addEventListener(type, aim);
  document.querySelector(".right-buttons")?.prepend(link);
}
