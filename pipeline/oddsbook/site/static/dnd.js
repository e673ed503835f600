// Adds up precomputed totals and arrays, against the standard set that is typed.

import { fraction, largest, percent, share, sum } from "./exact.js";
import {
  Unanswerable, answer, byId, calculate, data, element, exactly, fill, load,
} from "./page.js";

const METHODS = data.map((row) => ({
  ...row,
  ways: row.ways.map(BigInt),
  outOf: BigInt(row.out_of),
}));
const THIN = 0.002; // the axis leaves out totals this rare, beside a method's likeliest
const [LOW, HIGH] = commonTotals();
const TICK = 10 * Math.ceil((HIGH + 1 - LOW) / 70);
let latestSet;

calculate(async ({ set, method }) => {
  const scores = set.split(/[\s,;/]+/).filter(Boolean);
  byId("positions").textContent = latestSet = "";
  if (scores.length !== 6 || !scores.every((score) => /^-?\d{1,6}$/.test(score))) {
    throw new Unanswerable("Type six whole numbers, such as 15 14 13 12 10 8.");
  }
  const standard = scores.map(Number).sort((a, b) => b - a);
  const total = standard.reduce((a, b) => a + b);
  const number = METHODS.findIndex((row) => row.method === method);
  return () => {
    const { definition, outOf } = METHODS[number];
    const ways = above(METHODS[number], total);
    byId("definition").textContent = definition === method ? "" : definition;
    answer(`Chance of a total above ${total}`, percent(ways, outOf), fraction(ways, outOf));
    drawTotals(total);
    drawPositions(number, standard);
  };
});

function above({ ways, totals }, total) {
  return sum(ways.filter((_, row) => totals[row] > total));
}

function drawTotals(total) {
  const ticks = [];
  for (let at = TICK * Math.ceil(LOW / TICK); at <= HIGH; at += TICK) {
    ticks.push(element("i", { style: `left: ${along(at)}` }, at));
  }
  const line = (row) => [row.method, histogram(row, total), percent(above(row, total), row.outOf)];
  const axis = element("span", { className: "ticks", ariaHidden: "true" }, ...ticks);
  fill("methods", ["method", axis, `above ${total}`], METHODS.map(line));
}

/** This takes more files than the first answer needs, so it follows on its own. */
async function drawPositions(number, standard) {
  const { lowest, outOf } = METHODS[number];
  latestSet = standard;
  const names = lowest.filter((low) => low >= standard.at(-1)).map((low) => `dnd/${number}_${low}`);
  const beating = (arrays) => {
    const ranks = standard.map((_, rank) => arrays[`score_${rank + 1}`]);
    return arrays.ways.filter((_, row) => standard.every((n, rank) => ranks[rank][row] >= n));
  };
  const inWords = (ways) => [
    "Matches or beats it in every position: ",
    element("b", {}, percent(ways, outOf)),
    " ",
    exactly(fraction(ways, outOf)),
  ];
  const shown = await Promise.all(names.map(load)).then(
    (files) => inWords(sum(files.flatMap(beating))),
    (error) => [error.message],
  );
  if (latestSet === standard) byId("positions").replaceChildren(...shown);
}

function commonTotals() {
  const common = METHODS.flatMap(({ ways, totals }) => {
    const likeliest = largest(ways);
    return totals.filter((_, row) => share(ways[row], likeliest) >= THIN);
  });
  return [Math.min(...common), Math.max(...common)];
}

/** Where a total lies on the axis. Its bar reaches a half to either side. */
function along(total) {
  return `${(100 * (total + 0.5 - LOW)) / (HIGH + 1 - LOW)}%`;
}

function histogram({ ways, totals }, total) {
  const likeliest = largest(ways);
  const corners = totals.flatMap((at, row) => {
    const top = `${100 - 100 * share(ways[row], likeliest)}%`;
    const [left, right] = [along(at - 0.5), along(at + 0.5)];
    return [`${left} 100%`, `${left} ${top}`, `${right} ${top}`, `${right} 100%`];
  });
  const style = `--bars: polygon(${corners}); --line: ${along(total + 0.5)}`;
  return element("span", { className: "histogram", style });
}
