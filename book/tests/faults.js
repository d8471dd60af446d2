// What can be wrong with a page. Each function runs in the page, and returns a line for each fault.

export function diagramFaults(smallestLabel) {
  const faults = [];
  const room = document.querySelector("main").getBoundingClientRect();
  for (const diagram of document.querySelectorAll("pre.diagram")) {
    const picture = diagram.querySelector("svg");
    const labels = [...diagram.querySelectorAll("text, foreignObject")].filter((label) => label.textContent.trim());
    const error = labels.find((label) => /Unsupported markdown|Syntax error/.test(label.textContent));
    if (!picture || error) {
      faults.push(`a diagram shows an error: ${(error ?? diagram).textContent}`);
      continue;
    }
    const box = picture.getBoundingClientRect();
    if (box.left < room.left - 1 || box.right > room.right + 1) faults.push("a diagram is cut off");
    const sizes = labels.map((label) => parseFloat(getComputedStyle(label).fontSize));
    const size = (Math.min(...sizes) * box.width) / picture.viewBox.baseVal.width;
    if (size < smallestLabel) faults.push(`a diagram is too wide: its labels shrink to ${size.toFixed(1)} px`);
  }
  return faults;
}

/** Only a block of code may scroll sideways. */
export function widthFaults() {
  const faults = [];
  for (const element of document.querySelectorAll("html, .content, main, .table-wrapper, .stepper, .view")) {
    if (element.scrollWidth > element.clientWidth + 1) faults.push(`too wide: ${element.className || element.tagName}`);
  }
  for (const cell of document.querySelectorAll("main td")) {
    const letters = cell.textContent.replace(/\p{Script=Han}/gu, "xx").length;
    if (letters > 40 && cell.offsetWidth < 130) faults.push(`a squeezed cell: ${cell.textContent}`);
  }
  return faults;
}

export function flagFaults() {
  const faults = [];
  for (const code of document.querySelectorAll("main :not(pre) > code")) {
    const texts = document.createTreeWalker(code, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      for (const { 0: flag, index } of texts.currentNode.data.matchAll(/(?<![\w-])--[\w-]+/g)) {
        const range = new Range();
        range.setStart(texts.currentNode, index);
        range.setEnd(texts.currentNode, index + flag.length);
        if (range.getClientRects().length > 1) faults.push(`${flag} breaks across lines`);
      }
    }
  }
  return faults;
}

export function titleFaults() {
  const title = document.querySelector("main h1")?.textContent;
  const listed = document.querySelector("#mdbook-sidebar a.active")?.textContent.trim();
  return title && title === listed ? [] : [`the title is ${title}, and the sidebar says ${listed}`];
}

export function switchFaults() {
  const box = document.querySelector("#language")?.getBoundingClientRect();
  return box?.width > 0 && box.right <= innerWidth ? [] : ["the switch of language is not on the screen"];
}

/** Beside Chinese punctuation, Markdown may not see bold. */
export function boldFaults() {
  const prose = document.querySelector("main").cloneNode(true);
  for (const code of prose.querySelectorAll("pre, code, .stepper, .file")) code.remove();
  return (prose.textContent.match(/.{0,20}\*\*.{0,20}/g) ?? []).map((text) => `asterisks are shown: ${text}`);
}

export function termFaults() {
  const unmarked = [...document.querySelectorAll("a.term")].filter((term) => !term.matches("strong > :only-child"));
  return unmarked.map((term) => `"${term.textContent}" is linked, but the page does not mark it as a term`);
}

export function excerptFaults() {
  const vague = [...document.querySelectorAll(".from a")].filter((link) => !/\?lines=\d/.test(link.href));
  return vague.map((link) => `an excerpt's link names no lines of ${link.textContent}`);
}

/** Goes through every step, in the views that a reader gets first. */
export function stepperFaults() {
  const stepper = document.querySelector(".stepper");
  if (!stepper) return [];
  const faults = [];
  if (stepper.offsetHeight > innerHeight - 50) faults.push("the stepper is taller than the screen");
  const next = stepper.querySelectorAll(".controls button")[1];
  while (next.ariaDisabled === "false") {
    const fault = (text) => faults.push(`${stepper.querySelector(".status b").textContent}: ${text}`);
    const [history, request] = stepper.querySelectorAll(".view");
    if (!history.querySelector(".card, .line.new")) fault("the history says nothing of this step");
    if (!request.querySelector(".card")) fault("the request is blank");
    if (Math.min(history.clientHeight, request.clientHeight) < 70) fault("a pane has no room");
    if (stepper.scrollWidth > stepper.clientWidth + 1) fault("the stepper is too wide");
    next.click();
  }
  return faults;
}

/** Goes back from the last step, where `stepperFaults` ends. */
export function bodyFaults() {
  const buttons = [...document.querySelectorAll(".stepper button")];
  const [back, raw, log] = ["← Back", "Raw body", "Log"].map((name) => buttons.find((each) => each.textContent === name));
  if (!log) return [];
  raw.click();
  log.click();
  const faults = [];
  while (back.ariaDisabled === "false") {
    back.click();
    const bytes = new Blob([document.querySelector(".raw").textContent]).size;
    const isLogged = document.querySelector(".history .view").textContent.includes(`request/start {"bytes":${bytes}}`);
    if (!isLogged) faults.push(`no log counts a body of ${bytes} bytes`);
  }
  return faults;
}
