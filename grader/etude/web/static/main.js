// Sets up a page. The server renders all HTML, which the JavaScript only fetches and shows.
import { setUpExam } from "./exam.js";
import { setUpPart } from "./part.js";
import { makeScrollersFocusable } from "./scrolling.js";

const parts = [...document.querySelectorAll(".part")].map(setUpPart);
const exam = document.querySelector("#exam");
if (exam) setUpExam(exam, parts);

// Drawing a problem takes a moment, and a second press would draw a second one.
document.addEventListener("submit", (event) => {
  if (event.submitter?.formMethod === "dialog") return;
  if (event.target.querySelector(".busy")) event.preventDefault();
  else event.submitter?.classList.add("busy");
});
addEventListener("pageshow", () => {
  document.querySelectorAll(".busy").forEach((button) => button.classList.remove("busy"));
});

makeScrollersFocusable();
document.fonts.ready.then(makeScrollersFocusable);
addEventListener("resize", makeScrollersFocusable);
document.addEventListener("toggle", makeScrollersFocusable, true);
