// Every word that the stepper shows, other than those of a recording. Counts come already formatted.

/** @typedef {(value: string) => string} Phrase */

const ENGLISH_LABELS = {
  back: "← Back",
  next: "Next →",
  play: "Play",
  pause: "Pause",
  slider: "Position",
  field: "Request number",

  /** @type {(number: string, total: string) => string} */
  requestOf: (number, total) => `Request ${number} of ${total}`,
  end: "The end",
  /** @type {Phrase} */
  bytes: (count) => `${count} bytes`,
  /** @type {Phrase} */
  allNew: (count) => `${count} bytes, all new`,
  /** @type {(count: string, same: string) => string} */
  partlyNew: (count, same) => `${count} bytes, the first ${same} unchanged`,

  lead: "lead",
  /** @type {Phrase} */
  child: (name) => `child ${name}`,
  /** @type {Phrase} */
  session: (number) => `session ${number}`,
  summariser: "summariser",
  /** @type {Phrase} */
  childAsks: (name) => `A child agent asks: ${name}`,
  summariserAsks: "The harness asks for a summary",

  terminal: "Terminal",
  conversation: "Conversation",
  log: "Log",
  request: "Request:",
  messages: "Messages",
  rawBody: "Raw body",
  kinds: { tools: "tools", system: "system prompt", user: "user", assistant: "assistant", result: "tool result" },
  /** @type {Phrase} */
  image: (count) => `[an image, sent as ${count} bytes]`,
  /** @type {(name: string, size: string) => string} */
  attachedImage: (name, size) => `[the image ${name}, ${size}]`,
  reply: "The reply",
  emptyReply: "(empty)",
  noReply: "(none was logged)",

  new: "new",
  changed: "changed",
  toolChanges: { added: "added", changed: "changed", removed: "removed" },
  more: "… more",
  /** @type {Phrase} */
  earlier: (count) => `${count} earlier…`,
  fromStart: "From the start",
  togglePrefix: "Show or hide the unchanged prefix",

  nothingYet: "Nothing yet.",
  noMoreRequests: "No more requests were made.",
  headDiffers: "This request does not extend the one before: what stands ahead of the messages has changed.",
  historyDiffers: "This request does not extend the one before. It differs from here on.",
  /** @type {Phrase} */
  cut: (count) => `Here the demo cut the log after event ${count}, as a crash would.`,
  /** @type {Phrase} */
  cleared: (kept) => `The long results above are now sent as references, except the latest ${kept}.`,
  /** @type {Phrase} */
  imagesWithdrawn: (kept) => `The images above are no longer sent, except the latest ${kept}.`,
  /** @type {(first: string, last: string) => string} */
  wentBack: (first, last) => `Events ${first} to ${last} are no longer sent to the model.`,
};

const LABELS = document.documentElement.lang === "zh-CN" ? CHINESE_LABELS : ENGLISH_LABELS;
