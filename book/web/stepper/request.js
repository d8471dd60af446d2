// The views of one request, set against the same agent's request before it.

const LONG_PREFIX = 20000;

/** @type {(kind: Kind, bytes: number, badge: string, ...body: Content) => HTMLElement} */
const partCard = (kind, bytes, badge, ...body) => {
  const head = [make("b", "", LABELS.kinds[kind]), ` ${LABELS.bytes(figure(bytes))}`, make("span", "badge", badge)];
  return card(kind, badge ? "new" : "old", head, ...body);
};

/** @type {(message: Message, badge: string) => HTMLElement} */
const messageCard = ({ kind, bytes, text }, badge) => partCard(kind, bytes, badge, foldedText(text));

/** A line for each tool that was added, changed or removed. @type {(tools: Tool[], earlier: Tool[]) => Node[]} */
const toolChanges = (tools, earlier) => {
  /** @type {(how: string, tool: Tool) => Node} */
  const line = (how, tool) => make("div", "words tool-change", make("b", "", `${how}: ${tool.name}`));
  const lines = [];
  for (const tool of tools) {
    const old = earlier.find(({ name }) => name === tool.name);
    if (!old) lines.push(line(LABELS.toolChanges.added, tool));
    else if (JSON.stringify(old) !== JSON.stringify(tool)) lines.push(line(LABELS.toolChanges.changed, tool));
  }
  for (const old of earlier) {
    if (!tools.some(({ name }) => name === old.name)) lines.push(line(LABELS.toolChanges.removed, old));
  }
  return lines;
};

/** What stands ahead of the messages: the tools and the system prompt.
 * @type {(parts: Parts, earlier: Parts | null) => Node[]} */
const headCards = ({ tools, toolBytes, system }, earlier) => {
  const toolsDiffer = JSON.stringify(tools) !== JSON.stringify(earlier?.tools);
  const systemDiffers = system[0]?.text !== earlier?.system[0]?.text;
  const badge = earlier ? LABELS.changed : LABELS.new;
  const nodes = earlier && (toolsDiffer || systemDiffers) ? [remark(LABELS.headDiffers)] : [];

  const changes = earlier ? toolChanges(tools, earlier.tools) : [];
  if (tools.length > 0 || changes.length > 0) {
    const names = tools.map(({ name }) => name).join(", ");
    const whole = [names, ...tools.map(({ name, description }) => `${name}: ${description}`)].join("\n\n");
    nodes.push(partCard("tools", toolBytes, toolsDiffer ? badge : "", ...changes, foldedText(whole, names)));
  }
  return [...nodes, ...system.map((message) => messageCard(message, systemDiffers ? badge : ""))];
};

/** @type {(parts: Parts, earlier: Parts | null) => Content} */
const messagesView = (parts, earlier) => {
  const [history, oldHistory] = [parts.history, earlier?.history ?? []];
  let same = 0;
  while (same < history.length && history[same].text === oldHistory[same]?.text) same += 1;
  const cards = windowed(history, (message, position) => {
    const node = messageCard(message, position >= same ? LABELS.new : "");
    return position === same && same < oldHistory.length ? make("div", "", remark(LABELS.historyDiffers), node) : node;
  });
  return [...headCards(parts, earlier), ...cards];
};

/** @type {(body: string, prefix: string) => Content} */
const rawView = (body, prefix) => {
  const old = make("span", "old", prefix);
  const raw = make("div", "raw", old, make("mark", "new", body.slice(prefix.length)));
  if (prefix.length < LONG_PREFIX) return [raw];
  old.hidden = true;
  return [button(LABELS.togglePrefix, () => (old.hidden = !old.hidden)), raw];
};

/** `share` is the request's size beside the largest one's. @type {(parts: Parts, share: number) => Content} */
const contextBar = ({ toolBytes, system, history }, share) => {
  const [filled, legend] = [make("div", "filled"), make("div", "legend")];
  filled.style.width = `${100 * share}%`;
  const parts = [{ kind: "tools", bytes: toolBytes }, ...system, ...history];
  for (const [kind, name] of Object.entries(LABELS.kinds)) {
    const bytes = parts.reduce((sum, part) => sum + (part.kind === kind ? part.bytes : 0), 0);
    if (bytes === 0) continue;
    filled.appendChild(make("span", `kind-${kind}`)).style.flexGrow = String(bytes);
    legend.append(make("span", `kind-${kind}`, `${name} ${figure(bytes)}`));
  }
  return [make("div", "bar", filled), legend];
};
