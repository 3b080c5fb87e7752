// A text area that indents as Python wants, with line numbers.
const INDENT = "    ";

export function setUpEditor(box) {
  const copy = box.previousElementSibling;
  let released = false; // after Escape, Tab moves the focus as it does everywhere else

  // An unseen copy of the lines wraps as the text does. It holds their numbers, and sets the height.
  function fit() {
    const asRow = (line) => Object.assign(document.createElement("div"), { textContent: line || " " });
    copy.replaceChildren(...box.value.split("\n").map(asRow));
  }

  box.addEventListener("input", fit);
  box.addEventListener("blur", () => (released = false));
  box.addEventListener("keydown", (event) => {
    if (event.key === "Shift") return;
    const leaving = released && event.key === "Tab";
    released = event.key === "Escape";
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    if (leaving || modified || box.readOnly || event.isComposing) return;
    if (KEYS[event.key]?.(box, event.shiftKey)) event.preventDefault();
  });
  fit();
}

// Each says whether it has dealt with the key.
const KEYS = {
  Tab(box, back) {
    if (back || box.selectionStart !== box.selectionEnd) shiftLines(box, back);
    else insert(box, INDENT.slice(beforeCaret(box).length % INDENT.length));
    return true;
  },
  Enter(box) {
    const line = beforeCaret(box);
    let indent = line.match(/^ */)[0];
    if (/^[^#]*:\s*(#.*)?$/.test(line)) indent += INDENT;
    else if (/^\s*(return|raise|pass|break|continue)\b(?!.*[,([{\\]\s*$)/.test(line)) {
      indent = indent.slice(INDENT.length);
    }
    insert(box, `\n${indent}`);
    return true;
  },
  Backspace(box) {
    const line = beforeCaret(box);
    if (box.selectionStart === box.selectionEnd && /^ +$/.test(line)) {
      box.selectionStart -= line.length % INDENT.length || INDENT.length;
    }
    return false; // the browser deletes what is now selected
  },
};

function beforeCaret(box) {
  return box.value.slice(0, box.selectionStart).split("\n").pop();
}

function shiftLines(box, back) {
  const { selectionStart, selectionEnd, value } = box;
  const isCaret = selectionStart === selectionEnd;
  const start = selectionStart - beforeCaret(box).length;
  const end = `${value}\n`.indexOf("\n", isCaret ? selectionEnd : selectionEnd - 1);
  const lines = value.slice(start, end);
  const moved = back ? lines.replace(/^( {1,4}|\t)/gm, "") : lines.replace(/^(?=.)/gm, INDENT);
  if (moved === lines) return;
  box.setSelectionRange(start, end);
  insert(box, moved);
  const caret = Math.max(start, selectionStart + moved.length - lines.length);
  box.setSelectionRange(...(isCaret ? [caret, caret] : [start, start + moved.length]));
}

function insert(box, text) {
  // The old command is the only way to edit that keeps the browser's undo.
  if (document.execCommand(text ? "insertText" : "delete", false, text)) return;
  box.setRangeText(text, box.selectionStart, box.selectionEnd, "end");
  box.dispatchEvent(new Event("input", { bubbles: true }));
}
