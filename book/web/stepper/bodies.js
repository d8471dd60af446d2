// Joins and reads the bodies that src/recording.rs stored. It never builds one.

/**
 * @typedef {{log: number | null, summarises: boolean, previous: number | null, keep: number, add: number[]}} Asking
 * @typedef {{lines: number, events: number, request: Asking | null,
 *            reply?: object, replyEvent?: number, problem?: string}} Step
 * @typedef {{seq?: number, type: string, data?: any, cutAfter?: number}} LogEvent
 * @typedef {{lines: string[], logs: {child: string | null}[], events: [number, LogEvent][],
 *            steps: Step[], pieces: string[]}} Recording
 * @typedef {keyof typeof LABELS.kinds} Kind
 * @typedef {{kind: Kind, text: string, bytes: number}} Message
 * @typedef {{name: string, description: string}} Tool
 * @typedef {{tools: Tool[], toolBytes: number, system: Message[], history: Message[]}} Parts
 */

/** @type {(text: string) => number} */
const bytesOf = (text) => (/[\u0080-\uffff]/.test(text) ? new TextEncoder().encode(text).length : text.length);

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

/** @type {(body: string, earlier: string) => string} */
const sharedPrefix = (body, earlier) => {
  let same = 0;
  while (same < body.length && body.charCodeAt(same) === earlier.charCodeAt(same)) same += 1;
  // Two characters can share the first half of a surrogate pair.
  return body.slice(0, (body.codePointAt(same - 1) ?? 0) > 0xffff ? same - 1 : same);
};

/** What the three protocols call an image. */
const IMAGE_TYPES = ["image_url", "image", "input_image"];

/** The words in a message or a part of one, in any of the three protocols, or in a log.
 * @type {(part: any) => string} */
const textOf = (part) => {
  if (part === null || part === undefined) return "";
  if (typeof part !== "object") return String(part);
  if (Array.isArray(part)) return part.map(textOf).filter(Boolean).join("\n");
  if (IMAGE_TYPES.includes(part.type)) return LABELS.image(figure(bytesOf(JSON.stringify(part))));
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

/** @type {(kind: Kind, part: unknown) => Message} */
const messageOf = (kind, part) => ({ kind, text: textOf(part), bytes: bytesOf(JSON.stringify(part)) });

/** @type {(body: string) => Parts} */
const partsOf = (body) => {
  const request = JSON.parse(body || "{}");
  /** @type {any[][]} */
  const [tools, items] = [request.tools ?? [], request.messages ?? request.input ?? []];
  const messages = items.map((item) => messageOf(kindOf(item), item));
  // Two protocols have a field for the system prompt. The third sends it as the first message.
  const system = request.system ?? request.instructions;
  if (system) messages.unshift(messageOf("system", system));
  const historyStart = messages[0]?.kind === "system" ? 1 : 0;
  return {
    tools: tools.map((tool) => tool.function ?? tool),
    toolBytes: tools.length > 0 ? bytesOf(JSON.stringify(tools)) : 0,
    system: messages.slice(0, historyStart),
    history: messages.slice(historyStart),
  };
};
