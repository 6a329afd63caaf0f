// Markdown from a model: no HTML, no images, and links only to the web or to mail.

import highlighter from "../vendor/highlight.js";
import MarkdownIt from "../vendor/markdown-it.js";
import { codeBlock, copyableBlock } from "./copy.js";
import { el } from "./dom.js";

const CJK = /[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]/;
const LETTER = /[\p{L}\p{N}]/u;
const LONGEST_HIGHLIGHT = 20_000; // characters; an answer is drawn again for each piece that arrives

const parser = new MarkdownIt({ html: false, linkify: true, breaks: true });
parser.disable("escape"); // a model's backslash is nearly always meant: `C:\new\_x`
parser.validateLink = (url) => /^(https?:\/\/|mailto:)/i.test(url);
// Fetching an image would let a planted instruction send the conversation away in its address.
parser.renderer.rules.image = (tokens, i) => {
  const [address, text] = [tokens[i].attrGet("src"), tokens[i].content].map(parser.utils.escapeHtml);
  return address ? `<a href="${address}">${text || address}</a>` : text;
};
// The page's Content-Security-Policy forbids the style attribute that would align a cell.
parser.renderer.rules.th_open = parser.renderer.rules.td_open = (tokens, i) =>
  `<${tokens[i].tag} data-align="${tokens[i].attrGet("style")?.split(":")[1] ?? ""}">`;
parser.inline.State = class extends parser.inline.State {
  scanDelims(start, canSplitWord) {
    const run = super.scanDelims(start, canSplitWord);
    const before = this.src[start - 1] ?? " ";
    const after = this.src[start + run.length] ?? " ";
    return { ...run, ...emphasis(run, this.src[start], before, after) };
  }
};

/** Whether a run of marks opens or closes emphasis. CommonMark takes some that belong to formulas and names. */
function emphasis(run, mark, before, after) {
  const isDunder = mark === "_" && run.length > 1; // __init__
  const isProduct = run.length === 1 && LETTER.test(before) && LETTER.test(after); // 长*宽*高
  if (isDunder || isProduct) return { can_open: false, can_close: false };
  // CommonMark wants a space after `**注意：**`, and Chinese has none.
  if (mark !== "_" && CJK.test(before + after)) return { can_open: /\S/.test(after), can_close: /\S/.test(before) };
  const followsOperandOrFolder = /[a-z\d)\]/\\]/i.test(before); // 2**3, src/*.py
  const precedesOperand = /[a-z\d(]/i.test(after);
  return { can_open: run.can_open && !followsOperandOrFolder, can_close: run.can_close && !precedesOperand };
}

function highlighted(language, text) {
  if (!highlighter.getLanguage(language) || text.length > LONGEST_HIGHLIGHT) return codeBlock(language, text);
  const { value } = highlighter.highlight(text, { language }); // it escapes the text
  return copyableBlock(language, text, "", el("pre", { tabIndex: 0, innerHTML: value }));
}

function blocks(text) {
  const { content } = el("template", { innerHTML: parser.render(text) });
  for (const link of content.querySelectorAll("a")) {
    Object.assign(link, { target: "_blank", rel: "noopener noreferrer", title: link.href });
  }
  for (const code of content.querySelectorAll("pre > code")) {
    code.parentNode.replaceWith(highlighted(code.className.replace("language-", ""), code.textContent.trimEnd()));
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
