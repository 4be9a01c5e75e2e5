// One camera, large, on which zones and lines are drawn.

import { ask, find, make, setOptions, update, words } from './common.js';
import { Picture, canvas, drawn, placed } from './picture.js';

const CONDITIONS = {
  zones: { detection: ['present', 'absent', 'more_than', 'stays', 'larger'], segmentation: ['share_above', 'share_below'] },
  lines: { detection: ['counts', 'crosses'] },
};
const FIELDS = {
  count: ['more_than'],
  seconds: ['absent', 'stays'],
  share: ['larger', 'share_above', 'share_below'],
  direction: ['counts', 'crosses'],
};
const [dialog, form] = [find('#editor'), find('#draft')];
const fields = form.elements;
const layer = make('div', { className: 'layer' });
let picture, number, camera, mayDraw, dragged;
let draft = null; // its kind and points, and the name of a shape that exists

export const opened = () => (dialog.open ? { number, serial: picture.serial } : null);

export function openEditor(which) {
  [number, picture, camera, draft] = [which, new Picture(), null, null];
  picture.element.append(layer);
  find('#stage').replaceChildren(picture.element);
  find('#editor h2').textContent = '';
  setDraft(null);
  dialog.showModal();
}

export function showEditor(cameras, isAllowed) {
  if (!dialog.open) return;
  [camera, mayDraw] = [cameras[number], isAllowed];
  if (!camera) return dialog.close();
  picture.show(camera);
  find('#editor h2').textContent = camera.name;
  find('#new-line').disabled = !camera.models.some(model => model.task === 'detection');
  const shapes = ['zones', 'lines'].flatMap(kind => camera[kind].map(shape => ({ kind, ...shape, rules: rulesOf(kind, shape) })));
  update(find('#shapes'), shapes, () => shapes.map(listed));
  showTools();
}

function rulesOf(kind, { name }) {
  return camera.rules.filter(rule => rule[kind.slice(0, -1)] === name).map(rule => words.events[rule.event]);
}

function listed({ kind, name, points, rules }) {
  return make(
    'li',
    {},
    make('span', {}, name, make('small', {}, rules.join(', '))),
    make('button', { onclick: () => setDraft({ kind, name, points: [...points] }) }, words.page.move),
    make('button', { onclick: () => confirm(`${name}\n${words.page.confirm}`) && send({ kind, name }) }, words.page.remove),
  );
}

function showTools() {
  find('#no-file').hidden = mayDraw !== false;
  find('#tools').hidden = !camera || !mayDraw || draft !== null;
  form.hidden = draft === null;
}

function setDraft(next) {
  draft = next;
  form.reset();
  find('#refusal').textContent = '';
  showDraft();
}

function showFields() {
  const { kind, points } = draft;
  const models = camera.models.filter(model => model.task in CONDITIONS[kind]);
  setOptions(fields.what, [...new Set(models.flatMap(model => model.classes))].map(name => [name, name]));
  const tasks = new Set(models.filter(model => model.classes.includes(fields.what.value)).map(model => model.task));
  setOptions(fields.when, [...tasks].flatMap(task => CONDITIONS[kind][task]).map(when => [when, words.when[when]]));
  const isLevel = points.length === 2 && Math.abs(points[0][0] - points[1][0]) > Math.abs(points[0][1] - points[1][1]);
  const ways = isLevel ? ['up', 'down'] : ['left', 'right'];
  setOptions(fields.direction, [['', words.page.both], ...ways.map(way => [way, words.directions[way]])]);
  for (const [name, whens] of Object.entries(FIELDS)) {
    fields[name].parentElement.hidden = fields[name].disabled = !whens.includes(fields.when.value);
  }
  const settings = form.querySelector('fieldset');
  settings.hidden = settings.disabled = 'name' in draft;
  find('#hint').textContent = kind === 'zones' ? words.page.zoneHint : words.page.lineHint;
  find('#save').disabled = points.length < (kind === 'zones' ? 3 : 2);
}

function showDraft() {
  showTools();
  layer.classList.toggle('drawing', draft !== null);
  if (!draft) return layer.replaceChildren();
  const outline = canvas();
  outline.append(drawn('polygon', { points: draft.points.join(' '), class: 'draft' }));
  layer.replaceChildren(outline, ...draft.points.map((point, index) => placed(make('span', { className: 'corner', index }), point)));
  showFields();
}

function pointOf({ clientX, clientY }) {
  const { left, top, width, height } = layer.getBoundingClientRect();
  return [(clientX - left) / width, (clientY - top) / height].map(share => +Math.min(Math.max(share, 0), 1).toFixed(3));
}

async function send(change) {
  try {
    await ask('api/shapes', { camera: camera.name, ...change });
    setDraft(null);
  } catch (error) {
    find('#refusal').textContent = error.message;
  }
}

layer.onpointerdown = event => {
  if (!draft || event.button) return;
  const isFull = draft.kind === 'lines' && draft.points.length === 2;
  dragged = event.target.index ?? (isFull ? undefined : draft.points.push(pointOf(event)) - 1);
  layer.setPointerCapture(event.pointerId);
  showDraft();
};
layer.onpointermove = event => {
  if (!draft || dragged === undefined) return;
  draft.points[dragged] = pointOf(event);
  showDraft();
};
layer.onpointerup = layer.onpointercancel = () => (dragged = undefined);

form.onchange = showFields;
form.onsubmit = event => {
  event.preventDefault();
  if ('name' in draft) return send(draft);
  const alarm = { when: fields.when.value, class: fields.what.value };
  for (const name of Object.keys(FIELDS).filter(name => !fields[name].disabled && fields[name].value)) {
    const { value } = fields[name];
    alarm[name] = name === 'direction' ? value : +(value / (name === 'share' ? 100 : 1)).toFixed(6);
  }
  send({ ...draft, name: fields.title.value.trim(), alarm });
};
find('#new-zone').onclick = () => setDraft({ kind: 'zones', points: [] });
find('#new-line').onclick = () => setDraft({ kind: 'lines', points: [] });
find('#cancel').onclick = () => setDraft(null);
find('#undo').onclick = () => {
  draft.points.pop();
  showDraft();
};
