// Draws the page's Mermaid diagrams, each whole and as large as the page allows.
"use strict";

{
  /** mermaid.min.js adds `mermaid`. @type {any} */
  const globals = window;
  const FONT_SIZE = 15;
  /** A diagram that would have to shrink more than this is laid out again, narrower. */
  const SMALLEST_SCALE = 0.85;
  /** A later layout is more cramped, so it must be at least this much narrower. */
  const WORTH_CHANGING = 0.9;
  /** A page narrower than this has no room for a chart that runs from left to right. */
  const NARROW_PAGE = 560;
  /** Without it, a subgraph's title runs into its first box. */
  const subGraphTitleMargin = { top: 4, bottom: 16 };
  const ROOMY = {
    flowchart: { nodeSpacing: 30, rankSpacing: 30, padding: 10, wrappingWidth: 150, subGraphTitleMargin },
    sequence: { mirrorActors: false, diagramMarginX: 10, height: 44 },
  };
  const TIGHT = {
    flowchart: { nodeSpacing: 14, rankSpacing: 28, padding: 8, wrappingWidth: 125, diagramPadding: 2, subGraphTitleMargin },
    sequence: { mirrorActors: false, diagramMarginX: 2, height: 44, width: 132, actorMargin: 10, wrap: true },
    state: { nodeSpacing: 20, rankSpacing: 30 },
  };

  /** The last resort, for a chart that is even wider when it is turned. */
  const SQUEEZED = { ...TIGHT, flowchart: { ...TIGHT.flowchart, rankSpacing: 16, padding: 6, wrappingWidth: 80 } };

  const diagrams = [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("pre.diagram"))];
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  let drawings = 0;

  /** @type {(source: string) => string} */
  const downwards = (source) => source.replace(/^(\s*(?:flowchart|graph|direction)) +(?:LR|RL)\b/gm, "$1 TB");

  /** @type {(source: string, theme: string, spacing: object) => Promise<{svg: string, width: number}>} */
  const layOut = async (source, theme, spacing) => {
    const themeVariables = { fontSize: `${FONT_SIZE}px` };
    globals.mermaid.initialize({ startOnLoad: false, suppressErrorRendering: true, theme, themeVariables, ...spacing });
    drawings += 1;
    const { svg } = await globals.mermaid.render(`diagram-${drawings}`, source);
    return { svg, width: Number(/viewBox="\S+ \S+ (\S+)/.exec(svg)?.[1]) };
  };

  /** @type {(source: string, theme: string, room: number) => Promise<string>} */
  const fitted = async (source, theme, room) => {
    const turned = downwards(source);
    const layouts = [
      { source, spacing: ROOMY },
      { source: turned, spacing: room < NARROW_PAGE ? TIGHT : ROOMY },
      { source, spacing: SQUEEZED },
    ];
    let best = { svg: "", width: Infinity };
    for (const layout of room < NARROW_PAGE ? layouts.slice(1) : layouts) {
      const drawing = await layOut(layout.source, theme, layout.spacing);
      if (best.svg === "" || drawing.width < best.width * WORTH_CHANGING) best = drawing;
      if (best.width * SMALLEST_SCALE <= room) break;
    }
    return best.svg;
  };

  const drawAll = async () => {
    const theme = document.documentElement.matches(".navy, .coal, .ayu") ? "dark" : "neutral";
    const room = main.clientWidth;
    for (const diagram of diagrams) {
      const source = diagram.dataset.source ?? "";
      if (diagram.dataset.drawnFor === `${theme} ${room}`) continue;
      try {
        diagram.innerHTML = await fitted(source, theme, room);
      } catch (error) {
        diagram.textContent = `${error}\n\n${source}`;
      }
      diagram.dataset.drawnFor = `${theme} ${room}`;
    }
  };

  /** Mermaid's settings are global, so one drawing must end before the next starts. */
  let queue = Promise.resolve();
  const redraw = () => {
    queue = queue.then(drawAll);
  };

  /** The diagrams push down what is below them, which may be where a link has just led. */
  const drawFirst = async () => {
    const target = document.querySelector(":target, .stepper.linked");
    const top = target?.getBoundingClientRect().top ?? -1;
    const isInView = top >= 0 && top < innerHeight;
    await drawAll();
    if (isInView) target?.scrollIntoView();
  };

  // Mermaid is large, so only a page with a diagram loads it.
  if (diagrams.length > 0) {
    const script = document.createElement("script");
    const own = /** @type {HTMLScriptElement} */ (document.currentScript);
    script.src = new URL("mermaid.min.js", own.src).href;
    script.addEventListener("load", () => {
      queue = drawFirst();
      new MutationObserver(redraw).observe(document.documentElement, { attributeFilter: ["class"] });
      new ResizeObserver(redraw).observe(main);
    });
    document.head.append(script);
  }
}
