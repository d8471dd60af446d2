// The stepper: its controls, and what it shows at each step.

const PLAY_MS = 5000;
const ADDRESS = "#request-";

class Stepper {
  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    /** @type {Recording} */
    this.recording = JSON.parse(root.querySelector("script")?.textContent ?? "");
    this.last = this.recording.steps.length - 1;
    this.longest = bodyLengths(this.recording).reduce((a, b) => Math.max(a, b), 1);
    this.position = 0;
    this.timer = 0;

    this.back = button(LABELS.back, () => this.go(this.position - 1));
    this.next = button(LABELS.next, () => this.go(this.position + 1));
    this.player = button(LABELS.play, () => this.play(this.timer === 0));
    this.field = Object.assign(make("input", ""), { type: "number", min: 1, max: this.last, ariaLabel: LABELS.field });
    this.slider = Object.assign(make("input", ""), { type: "range", max: this.last, ariaLabel: LABELS.slider });
    this.status = make("div", "status");
    this.scene = make("div", "scene");
    this.context = make("div", "context");
    this.history = new Pane("history", this.historyViews());
    this.request = new Pane("request", [LABELS.messages, LABELS.rawBody]);
    this.asker = make("div", "asker");
    this.reply = Object.assign(make("div", "reply"), { tabIndex: 0 });
    this.request.element.prepend(this.asker);
    this.request.element.append(this.reply);
    const controls = make("div", "controls", this.back, this.next, this.player, this.field, this.slider);
    const panes = make("div", "panes", this.history.element, this.request.element);
    root.append(controls, this.status, this.scene, this.context, panes);

    this.listen();
    this.show(0);
    this.play(root.matches(".autoplay > *") && !matchMedia("(prefers-reduced-motion: reduce)").matches);
    this.followAddress();
  }

  /** The view that tells most about each step comes first. */
  historyViews() {
    const printed = this.recording.lines.length > 0 ? [LABELS.terminal] : [];
    if (this.recording.logs.length === 0) return [LABELS.terminal];
    if (printsAsItGoes(this.recording)) return [...printed, LABELS.conversation, LABELS.log];
    return [LABELS.conversation, ...printed, LABELS.log];
  }

  listen() {
    this.slider.addEventListener("input", () => this.go(this.slider.valueAsNumber));
    this.field.addEventListener("change", () => {
      const typed = Math.round(this.field.valueAsNumber);
      this.go(Number.isNaN(typed) ? this.position : Math.min(typed, this.last) - 1);
    });
    addEventListener("hashchange", () => this.followAddress());

    // A click anywhere in the stepper gives it the keys.
    this.root.tabIndex = -1;
    this.root.addEventListener("click", () => this.keepFocus());
    this.root.addEventListener("keydown", (event) => {
      const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!move || event.target === this.field || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      this.go(this.position + move);
      this.keepFocus();
    });

    // Whoever touches the stepper is reading it.
    for (const type of ["pointerdown", "focusin", "wheel"]) {
      const pause = (/** @type {Event} */ event) => event.target !== this.player && this.play(false);
      this.root.addEventListener(type, pause, { passive: true });
    }
  }

  /** What had the focus may just have been removed, and the next arrow key would then turn the page. */
  keepFocus() {
    if (document.activeElement === document.body && this.timer === 0) this.root.focus({ preventScroll: true });
  }

  followAddress() {
    if (!location.hash.startsWith(ADDRESS)) return;
    const number = Number(location.hash.slice(ADDRESS.length));
    if (!Number.isInteger(number)) return;
    this.go(number - 1);
    this.root.classList.add("linked");
    this.root.scrollIntoView();
  }

  /** @param {boolean} isOn */
  play(isOn) {
    clearInterval(this.timer);
    this.timer = isOn ? setInterval(() => this.show((this.position + 1) % (this.last + 1)), PLAY_MS) : 0;
    this.player.textContent = isOn ? LABELS.pause : LABELS.play;
    this.status.ariaLive = isOn ? "off" : "polite";
  }

  /** A move by the reader, which the page's address follows. @param {number} position */
  go(position) {
    this.play(false);
    this.show(Math.max(0, Math.min(this.last, position)));
    window.history.replaceState(null, "", `${ADDRESS}${this.position + 1}`);
  }

  /** @param {number} position */
  show(position) {
    const { recording } = this;
    const [step, before] = [recording.steps[position], recording.steps[position - 1]];
    this.position = this.slider.valueAsNumber = position;
    this.field.value = step.request ? String(position + 1) : "";
    // A button that was really disabled would drop the keyboard's focus.
    this.back.ariaDisabled = String(position === 0);
    this.next.ariaDisabled = String(position === this.last);
    this.scene.textContent = sceneAt(recording, step);

    if (step.request) this.showRequest(step, step.request);
    else this.showEnd();
    this.history.show({
      [LABELS.terminal]: () => terminalView(recording, step, before),
      [LABELS.conversation]: () => conversationView(recording, step, before),
      [LABELS.log]: () => logView(recording, step, before),
    });
  }

  /** @param {Step} step @param {Asking} asking */
  showRequest(step, asking) {
    const [body, earlier] = [bodyAt(this.recording, this.position), bodyAt(this.recording, asking.previous)];
    const [parts, prefix] = [partsOf(body), sharedPrefix(body, earlier)];
    const bytes = figure(bytesOf(body));
    const size = prefix ? LABELS.partlyNew(bytes, figure(bytesOf(prefix))) : LABELS.allNew(bytes);
    const { name, notice } = this.describe(asking);
    const title = make("b", "", LABELS.requestOf(figure(this.position + 1), figure(this.last)));
    this.status.replaceChildren(title, name && ` · ${name}`, body && ` · ${size}`);
    this.asker.textContent = notice;
    this.context.replaceChildren(...contextBar(parts, body.length / this.longest));

    const reply = step.replyEvent === undefined ? step.reply : this.recording.events[step.replyEvent][1].data;
    const text = reply ? textOf(reply) || LABELS.emptyReply : LABELS.noReply;
    this.reply.replaceChildren(card("assistant", "new", [make("b", "", LABELS.reply)], foldedText(text)));
    const problems = step.problem ? [remark(step.problem)] : [];
    this.request.show({
      [LABELS.messages]: () => [...messagesView(parts, body && earlier ? partsOf(earlier) : null), ...problems],
      [LABELS.rawBody]: () => [...rawView(body, prefix), ...problems],
    });
  }

  /** Who asks, and a notice if that is not the agent that you talk to. @param {Asking} asking */
  describe({ log, summarises }) {
    if (summarises) return { name: LABELS.summariser, notice: LABELS.summariserAsks };
    if (log === null || this.recording.logs.length === 1) return { name: "", notice: "" };
    const { child } = this.recording.logs[log];
    return { name: logName(this.recording, log), notice: child === null ? "" : LABELS.childAsks(child) };
  }

  showEnd() {
    this.status.replaceChildren(make("b", "", LABELS.end));
    this.asker.textContent = "";
    this.context.replaceChildren(...contextBar(partsOf(""), 0));
    this.reply.replaceChildren();
    const view = () => [remark(LABELS.noMoreRequests)];
    this.request.show({ [LABELS.messages]: view, [LABELS.rawBody]: view });
  }
}

for (const root of document.querySelectorAll("div.stepper")) new Stepper(/** @type {HTMLElement} */ (root));
