// Words, elements and requests. Every name reaches the page as a text node, and never as markup.

export const language = localStorage.language ?? (navigator.language.startsWith('zh') ? 'zh' : 'en');
export const locale = language === 'zh' ? 'zh-CN' : 'en-GB';
export const words = (await (await fetch('static/words.json')).json())[language];
export const find = selector => document.querySelector(selector);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Rebuilds an element only when what it shows has changed, so that a click or an open list is not lost. */
export function update(element, data, children) {
  const key = JSON.stringify(data);
  if (element.shown !== key) element.replaceChildren(...children());
  element.shown = key;
}

/** From pairs of a value and its text. The choice stays, if it is still there. */
export function setOptions(select, pairs) {
  const chosen = select.value;
  update(select, pairs, () => pairs.map(([value, text]) => new Option(text, value, false, value === chosen)));
}

/** A GET, or with a body a POST. A refusal is thrown, with the server's words and its `status`. */
export async function ask(path, body) {
  const post = body && { method: 'POST', body: JSON.stringify(body), headers: { 'Content-Type': 'application/json' } };
  const answer = await fetch(path, { ...post, signal: AbortSignal.timeout(8000) });
  if (!answer.ok) throw Object.assign(new Error(await answer.text()), { status: answer.status });
  return answer.json();
}

export function title(event) {
  if (event.event === 'watch' && event.state === 'end') return words.stopped;
  const names = [event.rule, event.zone, event.line, event.receiver].filter(name => name != null);
  const kind = (words.events[event.event] ?? event.event) + (event.state === 'end' ? words.ended : '');
  return [kind, ...new Set(names)].join(' · ');
}

export function reading({ count, share, counts }) {
  if (counts) return Object.entries(counts).map(([way, number]) => `${number} ${words.directions[way]}`).join(', ') || '0';
  return share === undefined ? count?.toString() : `${(100 * share).toFixed(1)}%`;
}
