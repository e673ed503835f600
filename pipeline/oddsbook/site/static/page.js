// What every calculator shares: its form, its rows and its answer.

export const byId = (id) => document.getElementById(id);
export const data = JSON.parse(byId("data").textContent);
export const form = document.querySelector("form");

/** A question that has no answer. Its message is shown in the answer's place. */
export class Unanswerable extends Error {}

const loaded = new Map();
const EXACT = ["ways", "out_of", "field_sum"];

/** A file of rows, as an object of columns. Exact integers become BigInts. */
export function load(name) {
  if (!loaded.has(name)) {
    const columns = fetchColumns(name).catch(() => {
      loaded.delete(name);
      throw new Unanswerable("The figures did not load. Check your connection and reload.");
    });
    loaded.set(name, columns);
  }
  return loaded.get(name);
}

async function fetchColumns(name) {
  const { body } = await fetch(`${byId("data").dataset.folder}/${name}.bin`);
  const columns = await new Response(body.pipeThrough(new DecompressionStream("gzip"))).json();
  for (const column of EXACT) columns[column] &&= columns[column].map(BigInt);
  return columns;
}

/** The rows that have these values, as objects. */
export function rowsWhere(columns, wanted) {
  const names = Object.keys(columns);
  const tests = Object.entries(wanted);
  return [...columns.out_of.keys()]
    .filter((row) => tests.every(([name, value]) => columns[name][row] === value))
    .map((row) => Object.fromEntries(names.map((name) => [name, columns[name][row]])));
}

/**
 * Keep the form in the URL, and answer it whenever it changes.
 * `prepare` loads what it needs and returns a function that draws, so that a slow answer to an
 * old question is never drawn over a newer one.
 */
export function calculate(prepare) {
  const fields = [...form.elements].filter((field) => field.name);
  const shared = new URLSearchParams(location.search);
  if (fields.some(({ name }) => shared.has(name))) {
    for (const field of fields) {
      const value = shared.get(field.name) ?? (field.placeholder ? "" : field.value);
      // What is no number must not pass for an empty field, which means "any".
      field.value = field.type === "number" && !/^\d*$/.test(value) ? -1 : value;
    }
  }
  let latest = 0;

  async function update() {
    const turn = ++latest;
    const values = Object.fromEntries(fields.map(({ name, value }) => [name, value]));
    let draw, failed;
    form.ariaBusy = "true";
    try {
      fields.forEach(check);
      draw = await prepare(values);
    } catch (error) {
      if (!(error instanceof Unanswerable)) throw error;
      failed = true;
      draw = () => answer(error.message, "", "");
    }
    if (turn !== latest) return;
    draw();
    form.classList.toggle("unanswered", Boolean(failed));
    form.ariaBusy = "false";
  }

  form.addEventListener("input", () => {
    const chosen = fields.filter(({ value }) => value).map(({ name, value }) => [name, value]);
    update();
    history.replaceState(null, "", `?${new URLSearchParams(chosen)}`);
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  for (const button of form.querySelectorAll("[data-step]")) {
    button.addEventListener("click", () => {
      button.parentElement.querySelector("input").stepUp(Number(button.dataset.step));
      form.dispatchEvent(new Event("input"));
    });
  }
  update();
}

function check(field) {
  if (field.type === "number" && !field.validity.valid) {
    throw new Unanswerable(`${field.ariaLabel}: enter a whole number from 0 to ${field.max}.`);
  }
  if (field.selectedIndex === -1) {
    throw new Unanswerable("That link names a choice that this site lacks. Pick one from a list.");
  }
}

export function answer(question, headline, exact) {
  byId("question").textContent = question;
  byId("headline").textContent = headline;
  byId("exact").replaceChildren(exactly(exact));
}

/** A fraction that breaks at its stroke. A whole number would only repeat the headline. */
export function exactly(fraction) {
  const parts = fraction.split(/(?<=\/)/).flatMap((part) => [part, element("wbr", {})]);
  return element("span", { className: "exact", hidden: !fraction.includes("/") }, ...parts);
}

/** An element. Strings among its children stay text. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Fill a table. Each row starts with its heading; a cell is text, or a `td`. */
export function fill(id, headings, rows) {
  const head = headings.map((text) => element(text === "" ? "td" : "th", {}, text));
  const cell = (content) => (content.tagName === "TD" ? content : element("td", {}, content));
  const body = rows.map(([heading, ...cells]) =>
    element("tr", {}, element("th", { scope: "row" }, heading), ...cells.map(cell)),
  );
  byId(id).replaceChildren(
    element("thead", {}, element("tr", {}, ...head)),
    element("tbody", {}, ...body),
  );
}
