// The stepper. It shows what src/recording.rs stored: it joins and reads bodies, and never builds one.
// Every text goes into the page as a text node, so nothing in a log can become markup.
"use strict";

/**
 * @typedef {{asker: string, previous: number | null, keep: number, add: number[]}} Asking
 * @typedef {{lines: number, events: number, request: Asking | null,
 *            reply?: object, replyEvent?: number, problem?: string}} Step
 * @typedef {{seq?: number, type: string, data?: any}} LogEvent
 * @typedef {{lines: string[], events: [string, LogEvent][], steps: Step[], pieces: string[]}} Recording
 * @typedef {"system" | "tools" | "user" | "assistant" | "result"} Kind
 * @typedef {{kind: Kind, label: string, text: string, bytes?: number}} Message
 */

{
  /** @type {Record<Kind, string>} */
  const KINDS = { tools: "tools", system: "system prompt", user: "user", assistant: "assistant", result: "results" };
  /** A long session stays quick because only this many items are drawn until you ask for more. */
  const WINDOW = 60;
  const LONG_TEXT = 240;
  const LONG_PREFIX = 20000;
  const PLAY_MS = 2500;

  /** @type {<T extends keyof HTMLElementTagNameMap>(tag: T, style: string, ...children: (Node | string)[])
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

  /** @type {(text: string) => number} */
  const bytesOf = (text) => (/[\u0080-\uffff]/.test(text) ? new TextEncoder().encode(text).length : text.length);
  /** @type {(count: number) => string} */
  const figure = (count) => count.toLocaleString("en");

  /** @type {(recording: Recording, position: number | null) => string} */
  const bodyAt = (recording, position) => {
    const chain = [];
    while (position !== null) {
      const request = /** @type {Asking} */ (recording.steps[position].request);
      chain.push(request);
      position = request.previous;
    }
    /** @type {string[]} */
    const pieces = [];
    for (const request of chain.reverse()) {
      pieces.length = request.keep;
      for (const number of request.add) pieces.push(recording.pieces[number]);
    }
    return pieces.join("");
  };

  /** The words in a message or a part of one, in any of the three protocols, or in a log.
   * @type {(part: any) => string} */
  const textOf = (part) => {
    if (part === null || part === undefined) return "";
    if (typeof part !== "object") return String(part);
    if (Array.isArray(part)) return part.map(textOf).filter(Boolean).join("\n");
    const call = part.function ?? part;
    if (call.name && "arguments" in call) return `→ ${call.name} ${call.arguments}`;
    if (part.type === "tool_use") return `→ ${part.name} ${JSON.stringify(part.input)}`;
    const fields = ["text", "content", "output", "tool_calls", "calls"].filter((field) => field in part);
    return fields.length > 0 ? textOf(fields.map((field) => part[field])) : `[${part.type ?? "other"}]`;
  };

  /** @type {(item: any) => Kind} */
  const kindOf = (item) => {
    const isResult = item.role === "tool" || item.type === "function_call_output";
    if (isResult || item.content?.[0]?.type === "tool_result") return "result";
    if (item.role === "system" || item.role === "developer") return "system";
    return item.role === "user" ? "user" : "assistant";
  };

  /** @type {(body: string) => Message[]} */
  const messagesOf = (body) => {
    if (body === "") return [];
    const request = JSON.parse(body);
    /** @type {Message[]} */
    const messages = [];
    /** @type {(kind: Kind, label: string, text: string, part: unknown) => unknown} */
    const add = (kind, label, text, part) => messages.push({ kind, label, text, bytes: bytesOf(JSON.stringify(part)) });
    if (request.tools?.length) {
      /** @type {any[]} */
      const tools = request.tools.map((/** @type {any} */ tool) => tool.function ?? tool);
      const lines = tools.map((tool) => `${tool.name}: ${tool.description}`);
      add("tools", "tools", [tools.map((tool) => tool.name).join(", "), ...lines].join("\n\n"), request.tools);
    }
    const system = request.system ?? request.instructions;
    if (system) add("system", "system", textOf(system), system);
    for (const item of request.messages ?? request.input ?? []) add(kindOf(item), kindOf(item), textOf(item), item);
    return messages;
  };

  /** @type {(message: Message, isNew: boolean) => HTMLElement} */
  const card = ({ kind, label, text, bytes }, isNew) => {
    const head = make("div", "head", make("b", "", label), bytes ? ` ${figure(bytes)} bytes` : "");
    if (isNew && bytes) head.append(make("span", "badge", "new"));
    const shown = kind === "tools" ? text.split("\n")[0] : text.slice(0, LONG_TEXT);
    const words = make("div", "words", shown);
    if (shown !== text) words.append(" ", button("… more", () => words.replaceChildren(text)));
    return make("div", `card kind-${kind} ${isNew ? "new" : "old"}`, head, words);
  };

  /** Draws the last of these items, and a button for those before.
   * @type {<T>(items: T[], draw: (item: T, position: number) => Node | string, end?: number) => (Node | string)[]} */
  const windowed = (items, draw, end = items.length) => {
    const start = Math.max(0, end - WINDOW);
    const nodes = items.slice(start, end).map((item, offset) => draw(item, start + offset));
    if (start === 0) return nodes;
    const more = button(`${figure(start)} earlier…`, () => more.replaceWith(...windowed(items, draw, start)));
    return [more, ...nodes];
  };

  /** What a demo printed, or else what was said in the logs.
   * @type {(recording: Recording, step: Step, before: Step | undefined) => (Node | string)[]} */
  const conversation = ({ lines, events }, step, before) => {
    if (lines.length > 0) {
      return windowed(lines.slice(0, step.lines), (line, position) => {
        const style = line.startsWith("== ") ? "scene" : line.startsWith("> ") ? "typed" : "";
        return make("div", `line ${style} ${position >= (before?.lines ?? 0) ? "new" : "old"}`, line || " ");
      });
    }
    /** @type {Record<string, Kind | undefined>} */
    const said = { "user/message": "user", "assistant/message": "assistant", "tool/result": "result" };
    const positions = [...Array(step.events).keys()].filter((at) => Object.hasOwn(said, events[at][1].type));
    return windowed(positions, (position) => {
      const [log, { type, data }] = events[position];
      const kind = said[type] ?? "user";
      const message = { kind, label: `${log} · ${data.source ?? kind}`, text: textOf(data) };
      return card(message, position >= (before?.events ?? 0));
    });
  };

  /** No type of event is special here, so one that is added later shows like any other.
   * @type {(recording: Recording, step: Step, before: Step | undefined) => (Node | string)[]} */
  const log = ({ events }, step, before) =>
    windowed(events.slice(0, step.events), ([name, event], position) => {
      const brief = (JSON.stringify(event.data) ?? "").slice(0, 200).replace(/^\{\}$/, "");
      const summary = make("summary", "", `${event.seq ?? ""} `, make("b", "", event.type), ` ${brief}`);
      const row = make("details", `event ${position >= (before?.events ?? 0) ? "new" : "old"}`, summary);
      const expand = () => row.append(make("div", "words", JSON.stringify(event, null, 2)));
      row.addEventListener("toggle", expand, { once: true });
      return name === events[position - 1]?.[0] ? row : make("div", "", make("div", "log-name", name), row);
    });

  /** @type {(messages: Message[], earlier: Message[]) => (Node | string)[]} */
  const messageList = (messages, earlier) => {
    let same = 0;
    while (same < messages.length && messages[same].text === earlier[same]?.text) same += 1;
    const remark = make("div", "remark", "This request does not extend the one before. It differs from here on.");
    return windowed(messages, (message, position) => {
      const node = card(message, position >= same);
      return position === same && same < earlier.length ? make("div", "", remark, node) : node;
    });
  };

  /** @type {(body: string, earlier: string) => string} */
  const sharedPrefix = (body, earlier) => {
    let same = 0;
    while (same < body.length && body.charCodeAt(same) === earlier.charCodeAt(same)) same += 1;
    // Two characters can share the first half of a surrogate pair.
    return body.slice(0, (body.codePointAt(same - 1) ?? 0) > 0xffff ? same - 1 : same);
  };

  /** @type {(body: string, prefix: string) => Node[]} */
  const rawBody = (body, prefix) => {
    const old = make("span", "old", prefix);
    const raw = make("div", "raw", old, make("mark", "new", body.slice(prefix.length)));
    if (prefix.length < LONG_PREFIX) return [raw];
    old.hidden = true;
    return [button("Show or hide the unchanged prefix", () => (old.hidden = !old.hidden)), raw];
  };

  /** The bar is drawn to the scale of the largest request.
   * @type {(messages: Message[], share: number) => Node[]} */
  const contextBar = (messages, share) => {
    const [filled, legend] = [make("div", "filled"), make("div", "legend")];
    filled.style.width = `${100 * share}%`;
    for (const [kind, name] of Object.entries(KINDS)) {
      const bytes = messages.reduce((sum, message) => sum + (message.kind === kind ? (message.bytes ?? 0) : 0), 0);
      if (bytes === 0) continue;
      filled.appendChild(make("span", `kind-${kind}`)).style.flexGrow = String(bytes);
      legend.append(make("span", `kind-${kind}`, `${name} ${figure(bytes)}`));
    }
    return [make("div", "bar", filled), legend];
  };

  /** @type {(recording: Recording) => number[]} */
  const bodyLengths = ({ steps, pieces }) => {
    /** Where each piece of an asker's latest body ends. @type {number[][]} */
    const ends = [];
    return steps.map(({ request }, position) => {
      if (!request) return 0;
      const own = (ends[position] = request.previous === null ? [] : ends[request.previous]);
      own.length = request.keep;
      for (const number of request.add) own.push((own.at(-1) ?? 0) + pieces[number].length);
      return own.at(-1) ?? 0;
    });
  };

  /** A pane with a button for each of its views. */
  class Pane {
    /** @param {string[]} names */
    constructor(names, caption = "") {
      /** @type {Record<string, () => (Node | string)[]>} */
      this.views = {};
      this.chosen = names[0];
      this.buttons = names.map((name) => button(name, () => this.show(this.views, name)));
      this.content = make("div", "view");
      this.content.tabIndex = 0;
      const views = make("div", "views", caption && make("b", "", caption), ...this.buttons);
      this.element = make("section", "pane", views, this.content);
    }

    /** @param {Record<string, () => (Node | string)[]>} views */
    show(views, chosen = this.chosen) {
      [this.views, this.chosen] = [views, chosen];
      for (const each of this.buttons) each.setAttribute("aria-pressed", String(each.textContent === chosen));
      this.content.replaceChildren(...views[chosen]());
      // A request is read from where it starts to differ, and a conversation or a log at its end.
      const news = /** @type {HTMLElement | null} */ (this.content.querySelector(".remark, .card.new, mark"));
      const isRequest = "Messages" in views;
      this.content.scrollTop = isRequest && news ? news.offsetTop - 60 : this.content.scrollHeight;
    }
  }

  class Stepper {
    /** @param {HTMLElement} root */
    constructor(root) {
      /** @type {Recording} */
      this.recording = JSON.parse(root.querySelector("script")?.textContent ?? "");
      this.last = this.recording.steps.length - 1;
      this.longest = bodyLengths(this.recording).reduce((a, b) => Math.max(a, b), 1);
      this.position = 0;
      this.timer = 0;

      this.back = button("← Back", () => this.go(this.position - 1));
      this.next = button("Next →", () => this.go(this.position + 1));
      this.player = button("Play", () => this.play(this.timer === 0));
      this.slider = Object.assign(make("input", ""), { type: "range", max: this.last, ariaLabel: "Request" });
      this.slider.addEventListener("input", () => this.go(this.slider.valueAsNumber));
      this.status = make("div", "status");
      this.context = make("div", "context");
      this.left = new Pane(this.recording.events.length > 0 ? ["Conversation", "Log"] : ["Conversation"]);
      this.right = new Pane(["Messages", "Raw body"], "Request:");
      this.reply = Object.assign(make("div", "reply"), { tabIndex: 0 });
      this.right.element.append(this.reply);
      const controls = make("div", "controls", this.back, this.next, this.player, this.slider);
      root.append(controls, this.status, this.context, make("div", "panes", this.left.element, this.right.element));

      root.addEventListener("keydown", (event) => {
        const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
        if (!move || event.altKey || event.ctrlKey || event.metaKey) return;
        // In the book these keys would also turn the page.
        event.stopPropagation();
        event.preventDefault();
        this.go(this.position + move);
      });
      this.show(0);
      this.play(root.matches(".autoplay > *") && !matchMedia("(prefers-reduced-motion: reduce)").matches);
    }

    /** @param {boolean} isOn */
    play(isOn) {
      clearInterval(this.timer);
      this.timer = isOn ? setInterval(() => this.show((this.position + 1) % (this.last + 1)), PLAY_MS) : 0;
      this.player.textContent = isOn ? "Pause" : "Play";
      this.status.ariaLive = isOn ? "off" : "polite";
    }

    /** @param {number} position */
    go(position) {
      this.play(false);
      this.show(Math.max(0, Math.min(this.last, position)));
    }

    /** @param {number} position */
    show(position) {
      const { recording } = this;
      const [step, before] = [recording.steps[position], recording.steps[position - 1]];
      this.position = this.slider.valueAsNumber = position;
      // A button that was really disabled would drop the keyboard's focus.
      this.back.ariaDisabled = String(position === 0);
      this.next.ariaDisabled = String(position === this.last);

      const body = step.request ? bodyAt(recording, position) : "";
      const earlier = body && step.request ? bodyAt(recording, step.request.previous) : "";
      const [messages, prefix] = [messagesOf(body), sharedPrefix(body, earlier)];
      const title = step.request ? `Request ${figure(position + 1)} of ${figure(this.last)}` : "The end";
      const kept = prefix ? `the first ${figure(bytesOf(prefix))} unchanged` : "all new";
      const facts = [step.request?.asker, body && `${figure(bytesOf(body))} bytes, ${kept}`].filter(Boolean);
      this.status.replaceChildren(make("b", "", title), ...facts.map((fact) => ` · ${fact}`));
      this.context.replaceChildren(...contextBar(messages, body.length / this.longest));

      const remark = step.request ? step.problem : "No more requests were made.";
      const remarks = remark ? [make("div", "remark", remark)] : [];
      const reply = step.replyEvent === undefined ? step.reply : recording.events[step.replyEvent][1].data;
      const text = reply ? textOf(reply) || "(empty)" : "(none was logged)";
      this.reply.replaceChildren(step.request ? card({ kind: "assistant", label: "The reply", text }, true) : "");
      this.left.show({
        Conversation: () => conversation(recording, step, before),
        Log: () => log(recording, step, before),
      });
      this.right.show({
        Messages: () => [...messageList(messages, messagesOf(earlier)), ...remarks],
        "Raw body": () => [...rawBody(body, prefix), ...remarks],
      });
    }
  }

  for (const root of document.querySelectorAll("div.stepper")) new Stepper(/** @type {HTMLElement} */ (root));
}
