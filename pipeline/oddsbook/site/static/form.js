// A calculator's form, and the address that mirrors it.

import { element, onClick } from "./dom.js";
import { Unanswerable } from "./tables.js";

export const form = document.querySelector("form");

const fields = [...form.elements].filter((field) => field.name);
const isCounter = (field) => field.classList.contains("counter");
const isLimit = (field) => field.classList.contains("limit");

/** What a field says. A counter at 0 says nothing, like an empty field or an unticked box. */
function said(field) {
  if (field.type === "checkbox") return field.checked ? "yes" : "";
  return isCounter(field) && field.value === "0" ? "" : field.value;
}

function say(field, text) {
  if (field.type === "checkbox") {
    field.checked = !["", "0", "no", "false"].includes(text);
    return;
  }
  field.value = text || (isCounter(field) ? "0" : "");
  if (field.selectedIndex === -1) {
    field.append(element("option", { value: text, selected: true, disabled: true }, text));
  }
}

form.reset(); // a browser may have put back what was typed on an earlier visit
const atFirst = new Map(fields.map((field) => [field, said(field)]));

/** The question: what each field says, if anything. */
export function question() {
  return Object.fromEntries(fields.filter(said).map((field) => [field.name, said(field)]));
}

/** Refuse a field that holds what it cannot, such as a letter for a number. */
export function check() {
  for (const field of fields) {
    if (field.validity.patternMismatch) {
      throw new Unanswerable(`${field.ariaLabel}: enter ${field.title}.`);
    }
    if (field.selectedOptions?.[0].disabled) {
      throw new Unanswerable(`There is no “${field.value}” here. Pick one from the list.`);
    }
  }
}

/** The address of this question, with some fields changed. */
export function linkTo(changes) {
  const told = fields.filter((field) => said(field) || atFirst.get(field));
  const now = Object.fromEntries(told.map((field) => [field.name, said(field)]));
  return `?${new URLSearchParams({ ...now, ...changes })}`;
}

export function writeAddress() {
  history.replaceState(null, "", linkTo({}));
  markFolds();
}

/** A field that the address leaves out is as it was at first, but a link sets all of its limits. */
export function readAddress() {
  const query = new URLSearchParams(location.search);
  const isLink = fields.some(({ name }) => query.has(name));
  for (const field of fields) {
    const before = said(field);
    say(field, query.get(field.name) ?? (isLink && isLimit(field) ? "" : atFirst.get(field)));
    if (said(field) && said(field) !== before) field.closest("details")?.setAttribute("open", "");
  }
  markFolds();
}

/** A fold shows that something in it counts, even while it is closed. */
function markFolds() {
  for (const field of fields) field.classList.toggle("in-use", Boolean(said(field)));
  for (const fold of form.querySelectorAll(".panel details")) {
    fold.classList.toggle("in-use", Boolean(fold.querySelector(".in-use")));
  }
}

const changed = () => form.dispatchEvent(new Event("input"));

function step(field, by) {
  const next = (Number.parseInt(field.value, 10) || 0) + by;
  field.value = Math.max(next, Number(field.dataset.least ?? 0));
  changed();
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("keydown", (event) => {
  const by = { ArrowUp: 1, ArrowDown: -1 }[event.key];
  if (!by || event.target.inputMode !== "numeric") return;
  event.preventDefault();
  step(event.target, by);
});
onClick("[data-step]", (button) => {
  step(button.parentElement.querySelector("input"), Number(button.dataset.step));
});
onClick("[data-clear]", (button) => {
  const group = button.closest("fieldset, details");
  for (const field of fields) if (group.contains(field)) say(field, "");
  changed();
});
// Typing replaces a number that was tapped, so that 3 does not become 34.
onClick("input[pattern]", (field) => field.select());
form.addEventListener("focusin", ({ target }) => target.pattern && target.select());
