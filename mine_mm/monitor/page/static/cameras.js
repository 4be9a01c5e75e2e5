// The wall of cameras. Only those in view are sent pictures.

import { find, make, reading, title, update, words } from './common.js';
import { Picture } from './picture.js';

const MEASURING = ['more_than', 'crosses', 'counts', 'share_above', 'share_below'];
const tiles = [];
const inView = new Set();
const observer = new IntersectionObserver(entries => {
  for (const { target, isIntersecting } of entries) isIntersecting ? inView.add(target) : inView.delete(target);
});

export function showChips(element, chips) {
  update(element, chips, () => chips.map(([className, text]) => make('span', { className }, text)));
}

function addTile(open) {
  const [name, speed, chips, picture] = [make('h3'), make('small'), make('div', { className: 'chips' }), new Picture()];
  const bar = make('div', { className: 'bar' }, name, speed, make('button', { onclick: open }, words.page.open));
  const element = make('article', {}, bar, picture.element, chips);
  picture.element.onclick = open;
  find('#cameras').append(element);
  observer.observe(element);
  return { element, name, speed, chips, picture };
}

export function picturesSeen() {
  return Object.fromEntries(tiles.flatMap((tile, number) => (inView.has(tile.element) ? [[number, tile.picture.serial]] : [])));
}

export function showCameras(cameras, open) {
  find('#cameras').style.setProperty('--columns', Math.min(Math.ceil(Math.sqrt(cameras.length)), 4));
  for (const gone of tiles.splice(cameras.length)) gone.element.remove();
  for (const [number, camera] of cameras.entries()) {
    const tile = (tiles[number] ??= addTile(() => open(number)));
    const { alarms, faults } = camera;
    tile.element.className = alarms.length ? 'alarm' : faults.length ? 'fault' : '';
    tile.element.classList.toggle('stale', faults.some(fault => fault.event === 'camera_lost'));
    tile.name.textContent = camera.name;
    tile.speed.textContent =
      camera.lag === null ? '' : `${camera.rate.toFixed(1)} ${words.page.rate} · ${camera.lag.toFixed(2)} ${words.page.lag}`;
    tile.picture.show(camera);
    showChips(tile.chips, [
      ...alarms.map(alarm => ['alarm', title(alarm)]),
      ...faults.map(fault => ['fault', title(fault)]),
      ...(alarms.length || faults.length ? [] : [[camera.state.startsWith('watching') ? 'well' : '', words.states[camera.state]]]),
      ...camera.rules
        .filter(rule => MEASURING.includes(rule.event) && reading(rule))
        .map(rule => ['', `${rule.rule ?? rule.line}: ${reading(rule)}`]),
    ]);
  }
}
