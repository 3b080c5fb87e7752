// The exam's bar. The server keeps the clock; this only shows it.
import { ask, report } from "./server.js";

const WARNING = 300; // seconds
const ASK_EVERY = 15000;

export function setUpExam(bar, parts) {
  const dialog = document.querySelector("dialog");
  // One after another, since a course server takes only a few requests at once.
  async function saveAll() {
    for (const part of parts) await part.flush();
  }

  function markAnswered() {
    for (const link of bar.querySelectorAll("nav a")) {
      const own = parts.filter((part) => part.element.closest(link.hash));
      link.classList.toggle("answered", !own.some((part) => part.isBlank()));
    }
  }

  async function confirm() {
    const answered = parts.filter((part) => !part.isBlank()).length;
    const words = `You have answered ${answered} of ${parts.length} parts.`;
    document.querySelector("#answered").textContent = words;
    await saveAll();
    dialog.showModal();
  }

  for (const button of document.querySelectorAll("[data-hand-in]")) {
    button.addEventListener("click", () => confirm().catch(report));
  }
  document.addEventListener("input", markAnswered);
  markAnswered();
  if (bar.dataset.left) runClock(bar, parts, saveAll);
}

function runClock(bar, parts, saveAll) {
  const face = bar.querySelector(".clock");
  let end = Date.now() + 1000 * bar.dataset.left;
  let isUp = false;

  async function synchronise() {
    const clock = await ask(bar.dataset.clock).catch(report);
    if (clock?.over) location.reload();
    else if (clock) end = Date.now() + 1000 * clock.left;
  }

  function tick() {
    const left = Math.max(0, Math.ceil((end - Date.now()) / 1000));
    face.textContent = left ? asClock(left) : "Time is up";
    if (left <= WARNING && !face.matches(".late")) {
      face.classList.add("late");
      bar.querySelector("#warning").textContent = "Less than five minutes are left.";
    }
    if (left || isUp) return;
    isUp = true;
    parts.forEach((part) => part.close());
    saveAll().catch(report);
    setInterval(synchronise, 1000);
  }

  tick();
  setInterval(tick, 250);
  setInterval(synchronise, ASK_EVERY);
  addEventListener("focus", synchronise);
}

function asClock(seconds) {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const two = (value) => String(value).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(seconds % 60)}`;
}
