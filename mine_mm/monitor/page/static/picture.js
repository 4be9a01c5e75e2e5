// A camera's picture, with its zones, lines and boxes over it. All places are shares of the frame.

import { make, update } from './common.js';

export function drawn(tag, attributes) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

export function placed(element, [x, y]) {
  Object.assign(element.style, { left: `${100 * x}%`, top: `${100 * y}%` });
  return element;
}

export const canvas = () => drawn('svg', { viewBox: '0 0 1 1', preserveAspectRatio: 'none' });

/** Above the box, or at its foot if it holds a smaller one, whose tag would hide it: a person and their helmet. */
function tagPlace([left, top, right, bottom], boxes) {
  const holds = ({ box: [x, y, far, low] }) =>
    low - y < (bottom - top) / 2 && far > left && x < right && low > top && low < bottom;
  return [left, boxes.some(holds) ? bottom : Math.max(top, 0.06)];
}

export class Picture {
  image = make('img', { alt: '', draggable: false });
  shapes = canvas();
  tags = make('div', { className: 'layer' });
  element = make('div', { className: 'picture' }, this.image, this.shapes, this.tags);
  serial = '';

  constructor() {
    this.image.onload = () => this.element.style.setProperty('--aspect', this.image.naturalWidth / this.image.naturalHeight);
  }

  show(camera) {
    if (camera.picture) [this.image.src, this.serial] = [camera.picture, camera.serial];
    const shapes = [...camera.zones, ...camera.lines];
    const isOn = shape => camera.zones.includes(shape) && camera.alarms.some(alarm => alarm.zone === shape.name);
    const tag = (className, text, place) => placed(make('span', { className }, text), place);
    const top = points => points.reduce((best, point) => (point[1] < best[1] ? point : best));
    const shown = [shapes, camera.alarms, camera.boxes];
    update(this.shapes, shown, () => [
      ...shapes.map(shape => drawn('polygon', { points: shape.points.join(' '), class: isOn(shape) ? 'alarm' : '' })),
      ...camera.boxes.map(({ box: [x, y, right, bottom] }) => drawn('rect', { x, y, width: right - x, height: bottom - y })),
    ]);
    update(this.tags, shown, () => [
      ...shapes.map(shape => tag('tag', shape.name, top(shape.points))),
      ...camera.boxes.map(({ label, id, box }) => tag('tag box', `${label} ${id}`, tagPlace(box, camera.boxes))),
    ]);
  }
}
