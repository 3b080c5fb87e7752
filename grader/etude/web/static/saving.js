// Saving a draft as it is typed. Until the server has it, the browser keeps a copy.
import { ask, report } from "./server.js";

const PAUSE = 250;
const RETRY = 3000;
const unsaved = new Set();

// Storage may be full or switched off, and saving must work without it.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function announce() {
  const label = document.querySelector("#saved");
  if (label) label.textContent = unsaved.size ? "Saving…" : "Saved";
}

export function draftSaver(url, current) {
  // Browsers may hold drafts from version 0.1, so the key keeps that version's address.
  const address = url.replace(/^(\/practice)?\/sessions\//, "$1/sittings/");
  // Students who share a computer have the same addresses.
  const key = (document.body.dataset.person ?? "") + address;
  let timer = null;
  let queue = Promise.resolve();

  async function send(options) {
    if (!unsaved.has(url)) return;
    const draft = current();
    await ask(url, { draft }, options);
    report(null);
    if (draft !== current()) return;
    unsaved.delete(url);
    withStorage((storage) => storage.removeItem(key));
    announce();
  }

  // One request at a time, so that an older draft never overtakes a newer one.
  function flush(options) {
    clearTimeout(timer);
    timer = null;
    queue = queue.catch(() => {}).then(() => send(options));
    return queue;
  }

  function saveSoon(delay) {
    timer ??= setTimeout(() => {
      flush().catch((error) => {
        report(error);
        if (!error.status || [403, 429, 503].includes(error.status)) saveSoon(RETRY);
      });
    }, delay);
  }

  document.addEventListener("visibilitychange", () => {
    if (document.hidden) flush({ keepalive: true }).catch(report);
  });

  return {
    flush,
    unsent: withStorage((storage) => storage.getItem(key)),
    forget: () => withStorage((storage) => storage.removeItem(key)),
    changed() {
      unsaved.add(url);
      withStorage((storage) => storage.setItem(key, current()));
      announce();
      saveSoon(PAUSE);
    },
  };
}
