// Markdown from a model: no HTML, no images, and links only to the web or to mail.

import MarkdownIt from "../vendor/markdown-it.js";
import { codeBlock } from "./copy.js";
import { el } from "./dom.js";

const CJK = /[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]/;

const parser = new MarkdownIt({ html: false, linkify: true, breaks: true });
parser.validateLink = (url) => /^(https?:\/\/|mailto:)/i.test(url);
// Fetching an image would let a planted instruction send the conversation away in its address.
parser.renderer.rules.image = (tokens, i) => {
  const [address, text] = [tokens[i].attrGet("src"), tokens[i].content].map(parser.utils.escapeHtml);
  return address ? `<a href="${address}">${text || address}</a>` : text;
};
// The page's Content-Security-Policy forbids the style attribute that would align a cell.
parser.renderer.rules.th_open = parser.renderer.rules.td_open = (tokens, i) =>
  `<${tokens[i].tag} data-align="${tokens[i].attrGet("style")?.split(":")[1] ?? ""}">`;
// CommonMark wants a space after `**注意：**`, and Chinese has none.
parser.inline.State = class extends parser.inline.State {
  scanDelims(start, canSplitWord) {
    const run = super.scanDelims(start, canSplitWord);
    const [before, after] = [this.src[start - 1] ?? " ", this.src[start + run.length] ?? " "];
    if (!canSplitWord || !CJK.test(before + after)) return run;
    return { ...run, can_open: /\S/.test(after), can_close: /\S/.test(before) };
  }
};

function blocks(text) {
  const { content } = el("template", { innerHTML: parser.render(text) });
  for (const link of content.querySelectorAll("a")) {
    Object.assign(link, { target: "_blank", rel: "noopener noreferrer", title: link.href });
  }
  for (const code of content.querySelectorAll("pre > code")) {
    code.parentNode.replaceWith(codeBlock(code.className.replace("language-", ""), code.textContent.trimEnd()));
  }
  for (const table of content.querySelectorAll("table")) {
    table.replaceWith(el("div.table", {}, table.cloneNode(true)));
  }
  return [...content.children];
}

/** Blocks that have not changed stay in place, so text can be selected while more arrives. */
export function renderMarkdown(node, text) {
  const fresh = blocks(text);
  let same = 0;
  while (fresh[same]?.isEqualNode(node.children[same] ?? null)) same++;
  while (node.children[same]) node.lastChild.remove();
  node.append(...fresh.slice(same));
}
