// The small pieces that the panes are made of.
// Every text goes into the page as a text node, so nothing in a log can become markup.

/** @typedef {(Node | string)[]} Content */

/** A long session stays quick because only this many items are drawn until you ask for more. */
const WINDOW = 60;
const LONG_TEXT = 240;

/** @type {<T extends keyof HTMLElementTagNameMap>(tag: T, style: string, ...children: Content)
 *          => HTMLElementTagNameMap[T]} */
const make = (tag, style, ...children) => {
  const element = document.createElement(tag);
  element.className = style;
  element.append(...children);
  return element;
};

/** @type {(label: string, action: () => void) => HTMLButtonElement} */
const button = (label, action) => {
  const element = make("button", "", label);
  element.addEventListener("click", action);
  return element;
};

/** @type {(count: number) => string} */
const figure = (count) => count.toLocaleString("en");

/** @type {(text: string) => HTMLElement} */
const remark = (text) => make("div", "remark", text);

/** The start of a text, with a button for the rest. @type {(text: string, start?: string) => HTMLElement} */
const foldedText = (text, start = text.slice(0, LONG_TEXT)) => {
  const words = make("div", "words", start);
  if (start !== text) words.append(" ", button(LABELS.more, () => words.replaceChildren(text)));
  return words;
};

/** @type {(kind: Kind, age: "old" | "new", head: Content, ...body: Content) => HTMLElement} */
const card = (kind, age, head, ...body) => make("div", `card kind-${kind} ${age}`, make("div", "head", ...head), ...body);

/** Draws the items just before `end`, and buttons for those before them.
 * @type {<T>(items: T[], draw: (item: T, position: number) => Node, end?: number, size?: number) => Node[]} */
const windowed = (items, draw, end = items.length, size = WINDOW) => {
  const start = Math.max(0, end - size);
  const nodes = items.slice(start, end).map((item, offset) => draw(item, start + offset));
  if (start === 0) return nodes;
  const showSome = () => buttons.replaceWith(...windowed(items, draw, start));
  const showAll = () => {
    const view = buttons.parentElement;
    buttons.replaceWith(make("div", "", ...windowed(items, draw, start, start)));
    view?.scrollTo(0, 0);
  };
  const buttons = make("div", "earlier", button(LABELS.earlier(figure(start)), showSome), button(LABELS.fromStart, showAll));
  return [buttons, ...nodes];
};
