// A mechanic of the book, answered from its tables. `pages/book.py` describes their files.

import { calculate } from "../calculator.js";
import { layOut, product } from "../cases.js";
import { onClick } from "../dom.js";
import { changed, form } from "../form.js";
import { bestPlay } from "../plays.js";
import { data, load } from "../tables.js";

// A button beside a list picks one of its values, or the next or the last.
onClick("[data-pick], [data-move]", (button) => {
  const list = button.parentElement.querySelector("select");
  const { pick = list.selectedIndex + Number(button.dataset.move) } = button.dataset;
  list.selectedIndex = Math.max(
    0,
    Math.min(pick, list.length - ("move" in button.dataset ? 2 : 1)),
  );
  changed();
});
form.addEventListener("asked", () => {
  for (const button of form.querySelectorAll("[data-pick]")) {
    const { selectedIndex } = button.parentElement.querySelector("select");
    button.classList.toggle("picked", Number(button.dataset.pick) === selectedIndex);
  }
});

// A range that is no option, as in a link from before the table grew, shows every value.
form.addEventListener("address", ({ detail: query }) => {
  for (const { field } of data.lists) {
    const options = [...form.elements[field].options]
      .filter((it) => !it.disabled)
      .map((it) => it.value);
    const asked = query.get(field) ?? "";
    if (/\.\.|,/.test(asked) && !options.includes(asked)) query.set(field, options.at(-1));
  }
});

calculate(async (question) => {
  // Each list has its axis's values, and then an entry for all of them.
  const asked = data.lists.map(({ field, values }) => {
    const place = form.elements[field].selectedIndex;
    return place < values.length ? [place] : [...values.keys()];
  });
  const varied = data.lists.filter((_, at) => asked[at].length > 1);
  const picked = data.lists.map((list) => list.means[form.elements[list.field].selectedIndex]);
  linkOnward(Object.assign({}, data.fixed, ...picked));
  const fixed = Object.assign({}, data.fixed, ...picked.filter((_, at) => asked[at].length === 1));
  const play = data.plays && (await bestPlay(question, fixed));
  if (play?.headline) return play;
  const numbers = product(asked).map((places) =>
    places.reduce((number, place, at) => number * data.lists[at].values.length + place, 0),
  );
  const { headline, blocks } = layOut({
    ...data,
    axes: varied.map(({ name, values }) => [name, values]),
    cases: await lookUp("figures", numbers),
    given: fixed,
  });
  const [results = []] =
    data.casesToAFile.results && !varied.length ? await lookUp("results", numbers) : [];
  const leadsOn = ({ changes }) => Object.entries(changes).some(([at, to]) => question[at] !== to);
  const links = data.links.filter(leadsOn);
  return { headline, blocks: [...links, ...blocks, ...(play?.blocks ?? []), ...results] };
});

/** The cases with these numbers, from only the files that hold them. */
function lookUp(part, numbers) {
  const size = data.casesToAFile[part];
  const file = (number) => load(`book/${data.name}/${part}-${Math.floor(number / size)}`);
  return Promise.all(numbers.map(async (number) => (await file(number))[number % size]));
}

/** The links to Any roll take the values along. */
function linkOnward(values) {
  for (const link of form.querySelectorAll("a[data-values]")) {
    const address = new URL(link.href);
    for (const name in values) address.searchParams.set(data.prefix + name, values[name]);
    link.href = address;
  }
}
