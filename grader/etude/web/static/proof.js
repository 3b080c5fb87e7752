// Ordering a proof's steps: by dragging, or by buttons, which also serve keyboards and phones.
export function setUpProof(proof) {
  const chosen = proof.querySelector(".chosen");
  const spare = proof.querySelector(".spare");
  const isClosed = () => proof.closest(".closed");
  let dragged = null;

  function putBack(step) {
    const later = [...spare.children].find((other) => other.dataset.letter > step.dataset.letter);
    spare.insertBefore(step, later ?? null);
  }

  function moved(step) {
    const place = [...chosen.children].indexOf(step) + 1;
    const where = place ? `is number ${place} of ${chosen.children.length}` : "is not used";
    proof.querySelector("[role=status]").textContent = `Step (${step.dataset.letter}) ${where}.`;
    proof.dispatchEvent(new Event("input", { bubbles: true }));
  }

  const moves = {
    add: (step) => chosen.append(step),
    remove: putBack,
    up: (step) => step.previousElementSibling?.before(step),
    down: (step) => step.nextElementSibling?.after(step),
  };

  proof.addEventListener("click", (event) => {
    const move = event.target.dataset.move;
    if (!move) return;
    const step = event.target.closest(".step");
    const neighbour = step.nextElementSibling ?? step.previousElementSibling;
    moves[move](step);
    // Stay in the list that is being worked through.
    const leaves = move === "add" || move === "remove";
    const next = leaves && neighbour ? neighbour : step;
    const button = leaves && !neighbour ? { add: "remove", remove: "add" }[move] : move;
    next.querySelector(`[data-move=${button}]`).focus();
    moved(step);
  });

  proof.addEventListener("dragstart", (event) => {
    if (isClosed()) return event.preventDefault();
    dragged = event.target.closest?.(".step");
    dragged?.classList.add("dragged");
    event.dataTransfer.setData("text/plain", "");
  });
  proof.addEventListener("dragover", (event) => dragged && event.preventDefault());
  proof.addEventListener("drop", (event) => {
    if (!dragged) return;
    event.preventDefault();
    const below = [...chosen.children].find((step) => {
      const { top, height } = step.getBoundingClientRect();
      return step !== dragged && event.clientY < top + height / 2;
    });
    if (spare.contains(event.target)) putBack(dragged);
    else chosen.insertBefore(dragged, below ?? null);
    moved(dragged);
  });
  proof.addEventListener("dragend", () => {
    dragged?.classList.remove("dragged");
    dragged = null;
  });

  return {
    get: () => [...chosen.children].map((step) => step.dataset.letter).join(),
    set(draft) {
      [...chosen.children].forEach(putBack);
      for (const letter of draft.match(/[a-z]/g) ?? []) {
        chosen.append(spare.querySelector(`[data-letter=${letter}]`) ?? "");
      }
    },
  };
}
