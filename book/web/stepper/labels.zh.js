// The words of labels.js, for the Chinese edition.

/** @type {typeof ENGLISH_LABELS} */
const CHINESE_LABELS = {
  back: "← 后退",
  next: "前进 →",
  play: "播放",
  pause: "暂停",
  slider: "进度",
  field: "请求编号",

  requestOf: (number, total) => `请求 ${number}，共 ${total} 个`,
  end: "结束",
  bytes: (count) => `${count} 字节`,
  allNew: (count) => `${count} 字节，全是新的`,
  partlyNew: (count, same) => `${count} 字节，前 ${same} 字节没变`,

  lead: "主 agent",
  child: (name) => `子 agent ${name}`,
  session: (number) => `会话 ${number}`,
  summariser: "摘要生成器",
  childAsks: (name) => `子 agent 发出的请求：${name}`,
  summariserAsks: "harness 请模型写摘要",

  terminal: "终端",
  conversation: "对话",
  log: "日志",
  request: "请求：",
  messages: "消息",
  rawBody: "原始请求体",
  kinds: { tools: "工具", system: "系统提示词", user: "用户", assistant: "模型", result: "工具结果" },
  image: (count) => `[图片，发送时占 ${count} 字节]`,
  attachedImage: (name, size) => `[图片 ${name}，${size}]`,
  reply: "回复",
  emptyReply: "（空）",
  noReply: "（日志里没有）",

  new: "新增",
  changed: "有变化",
  toolChanges: { added: "新增", changed: "有变化", removed: "移除" },
  more: "… 展开",
  earlier: (count) => `前面还有 ${count} 条…`,
  fromStart: "从头显示",
  togglePrefix: "显示或隐藏没变的前缀",

  nothingYet: "还没有内容。",
  noMoreRequests: "此后没有再发请求。",
  headDiffers: "这个请求不是上一个的延续：排在消息前面的内容变了。",
  historyDiffers: "这个请求不是上一个的延续，从这里开始不同。",
  cut: (count) => `演示在这里模拟崩溃，截掉了事件 ${count} 之后的日志。`,
  cleared: (kept) => `除了最近的 ${kept} 个，上面较长的结果此后都以文件引用的形式发送。`,
  imagesWithdrawn: (kept) => `除了最近的 ${kept} 张，上面的图片此后不再发送。`,
  wentBack: (first, last) => `事件 ${first}～${last} 此后不再发给模型。`,
};
