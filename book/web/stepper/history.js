// The three views of what has happened up to a step: the terminal, the conversation and the log.

/** @typedef {(recording: Recording, step: Step, before: Step | undefined) => Content} HistoryView */

/** A demo starts each of its scenes with a line such as `== A session`. */
const SCENE = "== ";
/** @type {Map<string, Kind>} */
const SPOKEN = new Map([
  ["user/message", "user"],
  ["user/image", "user"],
  ["assistant/message", "assistant"],
  ["tool/result", "result"],
]);
/** Events that change what the model is sent of the conversation above them. @type {Map<string, (data: any) => string>} */
const EDITS = new Map([
  ["context/clear", (data) => LABELS.cleared(data.keep)],
  ["context/withdraw-images", (data) => LABELS.imagesWithdrawn(data.keep)],
  ["context/back", (data) => LABELS.wentBack(data.first, data.last)],
]);

/** @type {(recording: Recording) => boolean} */
const hasChildren = ({ logs }) => logs.some(({ child }) => child !== null);

/** @type {(recording: Recording, log: number) => string} */
const logName = (recording, log) => {
  const { child } = recording.logs[log];
  if (child !== null) return LABELS.child(child);
  return hasChildren(recording) ? LABELS.lead : LABELS.session(figure(log + 1));
};

/** Some demos print only afterwards, so their terminal says nothing of the steps.
 * @type {(recording: Recording) => boolean} */
const printsAsItGoes = ({ steps }) =>
  steps.every((step, position) => !step.request || step.lines > (steps[position - 1]?.lines ?? 0));

/** @type {(recording: Recording, step: Step) => string} */
const sceneAt = ({ lines }, step) =>
  lines.slice(0, step.lines).filter((line) => line.startsWith(SCENE)).at(-1)?.slice(SCENE.length) ?? "";

/** @type {HistoryView} */
const terminalView = ({ lines }, step, before) =>
  windowed(lines.slice(0, step.lines), (line, position) => {
    const age = position >= (before?.lines ?? 0) ? "new" : "old";
    const isStressed = line.startsWith(SCENE) || line.startsWith("> ");
    return make("div", `line ${age}`, make(isStressed ? "b" : "span", "", line || " "));
  });

/** Draws the events at these positions, and names the log wherever it changes.
 * @type {(recording: Recording, positions: number[], before: Step | undefined,
 *         draw: (event: LogEvent, age: "old" | "new") => HTMLElement) => Content} */
const eventList = (recording, positions, before, draw) =>
  windowed(positions, (position, place) => {
    const [log, event] = recording.events[position];
    const row = make("div", recording.logs[log].child === null ? "" : "of-child");
    const logChanges = log !== recording.events[positions[place - 1]]?.[0];
    if (logChanges && recording.logs.length > 1) row.append(make("div", "log-name", logName(recording, log)));
    if (event.cutAfter !== undefined) row.append(remark(LABELS.cut(String(event.cutAfter))));
    else row.append(draw(event, position >= (before?.events ?? 0) ? "new" : "old"));
    return row;
  });

/** @type {HistoryView} */
const conversationView = (recording, step, before) => {
  const positions = [...Array(step.events).keys()].filter((position) => {
    const [, event] = recording.events[position];
    return SPOKEN.has(event.type) || EDITS.has(event.type) || event.cutAfter !== undefined;
  });
  return eventList(recording, positions, before, ({ type, data }, age) => {
    const describeEdit = EDITS.get(type);
    if (describeEdit) return make("div", `remark ${age}`, describeEdit(data));
    const kind = SPOKEN.get(type) ?? "user";
    const speaker = data.source && data.source !== "user" ? data.source : LABELS.kinds[kind];
    const text = type === "user/image" ? LABELS.attachedImage(data.name, `${data.width}×${data.height}`) : textOf(data);
    return card(kind, age, [make("b", "", speaker)], foldedText(text));
  });
};

/** No type of event is special here, so one that is added later shows like any other. @type {HistoryView} */
const logView = (recording, step, before) =>
  eventList(recording, [...Array(step.events).keys()], before, (event, age) => {
    const brief = (JSON.stringify(event.data) ?? "").slice(0, 200).replace(/^\{\}$/, "");
    const summary = make("summary", "", `${event.seq ?? ""} `, make("b", "", event.type), ` ${brief}`);
    const row = make("details", `event ${age}`, summary);
    const expand = () => row.append(make("div", "words", JSON.stringify(event, null, 2)));
    row.addEventListener("toggle", expand, { once: true });
    return row;
  });
