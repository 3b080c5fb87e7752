// One part of a question: saving, the preview, and its buttons.
import { inputOf } from "./inputs.js";
import { draftSaver } from "./saving.js";
import { makeScrollersFocusable } from "./scrolling.js";
import { ask, report } from "./server.js";

// How long typing must pause before the preview. Half-written code is always unreadable.
const PAUSES = { line: 120, lines: 250, matching: 2500, code: 2000 };

// A page that has just loaded wants many previews, and asks for them one at a time.
let previews = Promise.resolve();

export function setUpPart(part) {
  const { url, widget, mode } = part.dataset;
  const answer = part.querySelector(".answer");
  const input = inputOf(answer);
  const draft = draftSaver(`${url}save`, input.get);
  const piece = (name) => part.querySelector(`[data-piece=${name}]`);
  const isBlank = () => input.get() === answer.dataset.starter || !/[^\s,]/.test(input.get());
  const shown = {};
  let timer;
  let isReading = false;
  let isBusy = false;

  function show(pieces) {
    for (const [name, html] of Object.entries(pieces)) {
      // A piece that is left alone is not read aloud again, and keeps the focus.
      if (piece(name) && (html !== shown[name] || name === "verdict")) piece(name).innerHTML = html;
      shown[name] = html;
    }
    makeScrollersFocusable();
  }

  async function preview() {
    if (isReading || !(widget in PAUSES)) return;
    const asked = input.get();
    isReading = true;
    // Saving reports any trouble, and a preview can be done without.
    const read = () => ask(`${url}read`, { draft: asked }).catch(() => ({ reading: "" }));
    const pieces = await (previews = previews.then(read));
    isReading = false;
    if (asked === input.get()) show(pieces);
    else preview();
  }

  function changed() {
    draft.changed();
    piece("verdict")?.classList.add("stale");
    if (piece("reading").querySelector(".complaint")) show({ reading: "" });
    clearTimeout(timer);
    timer = setTimeout(preview, PAUSES[widget]);
  }

  function close() {
    part.classList.add("closed");
    for (const box of answer.querySelectorAll("input, textarea")) {
      box[box.matches("[data-draft]") ? "readOnly" : "disabled"] = true;
    }
  }

  async function act(button) {
    if (isBusy) return;
    const action = button.dataset.action;
    const met = [...part.querySelectorAll("[name=met]:checked")].map((box) => ["met", box.value]);
    isBusy = true;
    button.classList.add("busy");
    try {
      await draft.flush();
      const sent = input.get();
      const reply = await ask(url + action, met);
      if (mode === "review") return location.reload();
      const hadFocus = part.contains(document.activeElement);
      report(null);
      show(reply);
      if (action === "check" && sent === input.get()) piece("verdict").classList.remove("stale");
      if (reply.summary) document.querySelector("#summary").innerHTML = reply.summary;
      if (reply.closed) close();
      if (hadFocus && !part.contains(document.activeElement)) refocus(action);
    } catch (error) {
      report(error);
    } finally {
      isBusy = false;
      button.classList.remove("busy");
    }
  }

  // The button that was pressed has been replaced, or is gone.
  function refocus(action) {
    const same = part.querySelector(`[data-action=${action}]`);
    (same ?? part.querySelector(".solution summary") ?? piece("verdict")).focus();
  }

  answer.addEventListener("input", changed);
  answer.addEventListener("keydown", (event) => {
    const submits = event.target.matches("input") || event.ctrlKey || event.metaKey;
    const check = part.querySelector("[data-action=check]");
    if (event.key === "Enter" && submits && check && !event.isComposing) act(check);
  });
  part.addEventListener("click", (event) => event.target.dataset.action && act(event.target));

  if (part.matches(".closed")) draft.forget();
  else if (isTouched(answer)) changed();
  else if (draft.unsent !== null) {
    input.set(draft.unsent);
    changed();
  } else if (!isBlank()) preview();

  return { element: part, flush: draft.flush, isBlank, close };
}

// Say whether something was entered before the scripts had loaded.
function isTouched(answer) {
  const differs = (box) => box.value !== box.defaultValue || box.checked !== box.defaultChecked;
  return [...answer.querySelectorAll("input, textarea")].some(differs);
}
