// The course server's own pages: waiting for marks, and the review queue's keys.
import { ask } from "./server.js";

async function reloadWhenMarked(pause) {
  await new Promise((resolve) => setTimeout(resolve, pause));
  const reply = await ask(location.pathname).catch(() => null);
  if (reply?.marked) location.reload();
  else reloadWhenMarked(Math.min(1.5 * pause, 15000));
}

function setUpQueue(form) {
  form.addEventListener("click", ({ target }) => {
    const fixed = target.closest("[data-points]");
    if (fixed) form.points.value = fixed.dataset.points;
    if (!target.dataset.worth) return;
    const met = [...form.querySelectorAll("[data-worth]:checked")];
    const sum = met.reduce((total, box) => total + Number(box.dataset.worth), 0);
    form.points.value = Math.min(Number(sum.toFixed(6)), form.points.max);
  });

  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    const isBox = (element) => element.matches("input:not([type=checkbox]), textarea");
    if (key === "Escape") return target.blur();
    if (isBox(target) || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    if (key === "Enter" && target.matches("a, button:not([data-points]), summary")) return;
    const control = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
    if (!control) return;
    event.preventDefault();
    if (isBox(control)) control.focus();
    else control.click();
  });
}

if (document.querySelector("[data-awaited]")) reloadWhenMarked(700);
const decision = document.querySelector("#decision");
if (decision) setUpQueue(decision);
