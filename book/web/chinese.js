// Puts mdBook's own words into Chinese. It has no setting for them, short of a copy of its template.
"use strict";

if (document.documentElement.lang === "zh-CN") {
  /** The tips of buttons, and the names that a screen reader speaks. */
  const NAMES = {
    "#mdbook-sidebar": "目录",
    "#mdbook-sidebar-toggle": "显示或隐藏目录",
    "#mdbook-theme-toggle": "更换主题",
    "#mdbook-theme-list": "主题",
    "#mdbook-search-toggle": "搜索（/）",
    ".nav-wrapper, .nav-wide-wrapper": "翻页",
    "a.previous": "上一页",
    "a.next": "下一页",
    ".clip-button": "复制",
  };
  const CONTENTS = {
    "#mdbook-theme-default_theme": "跟随系统",
    "#mdbook-theme-light": "浅色",
    ".mdbook-help-title": "快捷键",
    ".mdbook-help-title + div": `
      <p>按 <kbd>←</kbd> 或 <kbd>→</kbd> 翻页</p>
      <p>按 <kbd>S</kbd> 或 <kbd>/</kbd> 搜索</p>
      <p>按 <kbd>?</kbd> 显示这份帮助</p>
      <p>按 <kbd>Esc</kbd> 关闭这份帮助</p>`,
  };
  /** What mdBook writes later, as the reader works. @type {[RegExp, string][]} */
  const MESSAGES = [
    [/^No search results for '(.*)'\.$/, "没有找到“$1”。"],
    [/^(\d+) search results? for '(.*)':$/, "“$2”有 $1 条结果："],
    [/^Copied!$/, "已复制"],
    [/^Clipboard error!$/, "复制失败"],
  ];

  for (const [selector, name] of Object.entries(NAMES)) {
    for (const element of document.querySelectorAll(selector)) {
      element.ariaLabel = name;
      if (element.hasAttribute("title")) element.setAttribute("title", name);
    }
  }
  for (const [selector, html] of Object.entries(CONTENTS)) {
    for (const element of document.querySelectorAll(selector)) element.innerHTML = html;
  }
  document.getElementById("mdbook-searchbar")?.setAttribute("placeholder", "搜索本书…");

  /** @type {(element: Element) => void} */
  const translate = (element) => {
    const text = element.textContent ?? "";
    const message = MESSAGES.find(([english]) => english.test(text));
    if (message) element.textContent = text.replace(...message);
  };
  for (const element of document.querySelectorAll("#mdbook-searchresults-header, .tooltiptext")) {
    translate(element);
    new MutationObserver(() => translate(element)).observe(element, { childList: true });
  }
}
