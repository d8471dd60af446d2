// One half of the stepper, with a button for each of its views.

class Pane {
  /**
   * @param {"history" | "request"} subject
   * @param {string[]} names The views' labels. The first is shown first.
   */
  constructor(subject, names) {
    this.subject = subject;
    /** @type {Record<string, () => Content>} */
    this.views = {};
    this.chosen = names[0];
    this.buttons = names.map((name) => button(name, () => this.show(this.views, name)));
    this.content = Object.assign(make("div", "view"), { tabIndex: 0 });
    const caption = subject === "request" ? make("b", "", LABELS.request) : "";
    this.element = make("section", `pane ${subject}`, make("div", "views", caption, ...this.buttons), this.content);
  }

  /** @param {Record<string, () => Content>} views */
  show(views, chosen = this.chosen) {
    [this.views, this.chosen] = [views, chosen];
    for (const each of this.buttons) each.ariaPressed = String(each.textContent === chosen);
    const content = views[chosen]();
    this.content.replaceChildren(...(content.length > 0 ? content : [remark(LABELS.nothingYet)]));
    // A request is read from where it starts to differ, and a history at its end.
    const news = /** @type {HTMLElement | null} */ (this.content.querySelector(".remark, .card.new, mark"));
    this.content.scrollTop = this.subject === "request" && news ? news.offsetTop - 24 : this.content.scrollHeight;
  }
}
