// The list of events, and one event with its picture and clip.

import { ask, find, locale, make, reading, setOptions, title, words } from './common.js';

const PAGE_LENGTH = 40;
const filters = find('#filters').elements;
const dialog = find('#event');
const [image, video] = [find('#event img'), find('#event video')];
let rows = new Map();
let before = '';
let asked = 0;
let serialShown;

const when = event => new Date(event.time).toLocaleString(locale);
const isAlarm = event => ['smoke', 'no_helmet', 'zone'].includes(event.event) || (event.event in words.when && event.event !== 'counts');

function row(event) {
  const kind = event.is_false ? 'false' : event.state === 'end' ? '' : isAlarm(event) ? 'alarm' : '';
  const isFault = event.state === 'start' && !isAlarm(event) && event.event !== 'watch';
  const facts = [event.camera, when(event), reading(event), event.is_false && words.page.false].filter(Boolean);
  const picture = event.snapshot && make('img', { loading: 'lazy', alt: '', src: event.snapshot, onerror: () => picture.remove() });
  const text = make('span', {}, title(event), make('small', {}, facts.join(' · ')));
  return make('li', {}, make('button', { className: isFault ? 'fault' : kind, onclick: () => open(event) }, picture || '', text));
}

async function load() {
  const time = (input, extra) => (input.value ? new Date(+new Date(input.value) + extra).toISOString() : '');
  const [since, until] = [time(filters.since, 0), time(filters.until, 59_999)];
  const query = new URLSearchParams({ camera: filters.camera.value, kind: filters.kind.value, since, until, before });
  const turn = ++asked;
  const events = await ask(`api/events?${query}`);
  if (turn !== asked) return;
  const key = event => `${event.id} ${event.is_false}`;
  rows = new Map(events.map(event => [key(event), rows.get(key(event)) ?? row(event)]));
  const [list, wanted] = [find('#events'), [...rows.values()]];
  for (const old of [...list.children]) if (!wanted.includes(old)) old.remove();
  for (const [place, each] of wanted.entries()) if (list.children[place] !== each) list.insertBefore(each, list.children[place]);
  find('#none').hidden = events.length > 0;
  find('#newest').hidden = !before;
  find('#older').hidden = events.length < PAGE_LENGTH;
  find('#older').onclick = () => turnTo(events.at(-1).id);
}

function turnTo(id) {
  before = id;
  find('#scroller').scrollTop = 0;
  load();
}

function showMedium(element, note, source) {
  [element.hidden, note.hidden] = [!source, true];
  element.onerror = () => ([element.hidden, note.hidden] = [true, false]);
  if (source) element.src = source;
}

function open(event) {
  find('#event h2').textContent = title(event);
  const facts = [event.camera, when(event), event.seconds && `${event.seconds.toFixed(1)} s`, reading(event), event.detail];
  find('#facts').textContent = facts.filter(Boolean).join(' · ');
  showMedium(image, find('#gone'), event.snapshot);
  showMedium(video, find('#no-clip'), event.clip);
  for (const key of ['clean', 'clip']) Object.assign(find(`#${key}`), { href: event[key], hidden: !event[key] });
  const [button, outcome] = [find('#false'), find('#outcome')];
  const label = () => (button.textContent = event.is_false ? words.page.true : words.page.false);
  [button.hidden, outcome.textContent] = [!event.clean, ''];
  label();
  button.onclick = async () => {
    try {
      const { folder } = await ask('api/false-alarms', { id: event.id, is_false: !event.is_false });
      event = { ...event, is_false: !event.is_false };
      outcome.textContent = folder ? `${words.page.kept} ${folder}` : '';
      label();
    } catch (error) {
      outcome.textContent = error.message;
    }
  };
  const isYoung = () => Date.now() - new Date(event.time) < 60_000;
  const retry = setInterval(() => video.hidden && isYoung() && showMedium(video, find('#no-clip'), event.clip), 2000);
  dialog.onclose = () => {
    clearInterval(retry);
    video.pause();
  };
  dialog.showModal();
}

/** `serial` changes whenever the events do. */
export async function showEvents(cameras, serial) {
  setOptions(filters.camera, [['', words.page.all], ...cameras.map(({ name }) => [name, name])]);
  if (serial !== serialShown) await load();
  serialShown = serial;
}

const kinds = Object.entries(words.events).filter(([kind]) => kind !== 'disk_failed');
setOptions(filters.kind, [['', words.page.all], ['alarms', words.page.alarms], ...kinds]);
find('#filters').onchange = find('#newest').onclick = () => turnTo('');
find('#filters').onsubmit = event => event.preventDefault();
