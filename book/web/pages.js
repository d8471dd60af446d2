// Draws the book's diagrams, and colours its pages of code.
"use strict";

{
  /** mdBook's highlighter is `hljs`, and mermaid.min.js adds `mermaid`. @type {any} */
  const globals = window;

  /** @type {(text: string, isRust: boolean) => HTMLElement} */
  const code = (text, isRust) => {
    const element = document.createElement("div");
    if (isRust) element.innerHTML = globals.hljs.highlight("rust", text, true).value;
    else element.textContent = text;
    return element;
  };

  /** Each line is coloured alone, since a hunk may start anywhere.
   * @type {(lines: string[], isRust: boolean) => HTMLElement[]} */
  const changedLines = (lines, isRust) =>
    lines.map((line, position) => {
      const otherSide = line.startsWith("-") ? "+" : "-";
      let above = position - 1;
      while (lines[above]?.startsWith(otherSide)) above -= 1;
      const continuesString = isRust && lines[above]?.endsWith("\\");
      const element = code((continuesString ? '"' : "") + line.slice(1), isRust && !line.startsWith("@"));
      if (continuesString) element.innerHTML = element.innerHTML.replace('>"', ">");
      element.prepend(line.slice(0, 1));
      element.className = { "+": "added", "-": "removed", "@": "hunk" }[line[0]] ?? "";
      return element;
    });

  // A file is coloured when it is first opened: a late chapter has too many to do at once.
  for (const file of document.querySelectorAll("details.file")) {
    const colour = () => {
      const listing = /** @type {HTMLElement} */ (file.querySelector("pre"));
      if (listing.childElementCount > 0) return;
      const [text, isRust] = [listing.textContent ?? "", listing.matches(".rust")];
      if (listing.matches(".source")) listing.replaceChildren(code(text, isRust));
      else listing.replaceChildren(...changedLines(text.split("\n"), isRust));
    };
    file.addEventListener("toggle", colour);
    if (file.matches("[open]")) colour();
  }

  const openLinkedFile = () => {
    const file = document.querySelector("details.file:target");
    file?.setAttribute("open", "");
    file?.scrollIntoView();
  };
  addEventListener("hashchange", openLinkedFile);
  addEventListener("load", openLinkedFile);

  /** On a phone a diagram shrinks no further than this, or than a wide page would shrink it. Then it scrolls. */
  const [SMALLEST_SCALE, WIDE_PAGE] = [0.7, 840];
  const diagrams = [...document.querySelectorAll("pre.mermaid")];
  const sources = diagrams.map((diagram) => diagram.textContent);
  let [drawnTheme, drawings] = ["", 0];

  const draw = async () => {
    const theme = document.documentElement.matches(".navy, .coal, .ayu") ? "dark" : "neutral";
    if (theme === drawnTheme) return;
    drawnTheme = theme;
    globals.mermaid.initialize({ startOnLoad: false, theme });
    for (const [position, diagram] of diagrams.entries()) {
      drawings += 1;
      diagram.innerHTML = (await globals.mermaid.render(`diagram-${drawings}`, sources[position])).svg;
      const picture = /** @type {SVGSVGElement} */ (diagram.querySelector("svg"));
      picture.style.minWidth = `${Math.min(WIDE_PAGE, picture.viewBox.baseVal.width * SMALLEST_SCALE)}px`;
    }
  };

  // Mermaid is large, so only a page with a diagram loads it.
  if (diagrams.length > 0) {
    const script = document.createElement("script");
    const own = /** @type {HTMLScriptElement} */ (document.currentScript);
    script.src = new URL("mermaid.min.js", own.src).href;
    script.addEventListener("load", () => {
      new MutationObserver(draw).observe(document.documentElement, { attributeFilter: ["class"] });
      draw();
    });
    document.head.append(script);
  }
}
