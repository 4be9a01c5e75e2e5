// Asks for the next state only once the last has arrived, so that a slow browser or network builds no backlog.

import { picturesSeen, showCameras, showChips } from './cameras.js';
import { ask, find, language, locale, title, words } from './common.js';
import { openEditor, opened, showEditor } from './editor.js';
import { showEvents } from './events.js';

const INTERVAL = 200; // milliseconds
const login = find('#login');

document.documentElement.lang = locale;
for (const element of document.querySelectorAll('[data-word]')) element.textContent = words.page[element.dataset.word];

find('#language').onclick = () => {
  localStorage.language = language === 'zh' ? 'en' : 'zh';
  location.reload();
};

find('#login form').onsubmit = async event => {
  event.preventDefault();
  try {
    await ask('login', { token: event.target.elements.token.value });
    event.target.reset();
    login.close();
  } catch {
    find('#wrong').hidden = false;
  }
};

async function refresh() {
  const open = opened();
  const seen = document.hidden ? {} : open ? { [open.number]: open.serial } : picturesSeen();
  const site = await ask('api/live', { seen, open: open?.number });
  const alarms = site.cameras.flatMap(camera => camera.alarms).length;
  document.title = `${alarms ? `(${alarms}) ` : ''}mine-mm ${words.page.title}`;
  showChips(find('#faults'), site.faults.map(fault => ['fault', title(fault)]));
  showCameras(site.cameras, openEditor);
  showEditor(site.cameras, site.may_draw);
  await showEvents(site.cameras, site.events);
}

for (;;) {
  const pause = new Promise(resolve => setTimeout(resolve, find('#offline').hidden ? INTERVAL : 1000));
  try {
    if (!login.open) await refresh();
    find('#offline').hidden = true;
  } catch (error) {
    if (error.status === 401) login.showModal();
    else find('#offline').hidden = false;
    console.warn(error);
  }
  await pause;
}
