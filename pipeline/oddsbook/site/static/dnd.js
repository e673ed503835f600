// Adds up precomputed totals and arrays, against the standard set that is typed.

import { fraction, largest, percent, share, sum } from "./exact.js";
import { Unanswerable, answer, breakable, byId, calculate, data, element, fill, load } from "./page.js";

const METHODS = data.map((row) => ({ ...row, ways: row.ways.map(BigInt), outOf: BigInt(row.out_of) }));
const THIN = 0.002; // the axis leaves out totals this rare, beside a method's likeliest
const AXIS = commonTotals();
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
    const chosen = METHODS[number];
    const ways = above(chosen, total);
    byId("definition").textContent = chosen.definition === method ? "" : chosen.definition;
    answer(`Chance of a total above ${total}`, percent(ways, chosen.outOf), fraction(ways, chosen.outOf));
    byId("axis").textContent = `From ${AXIS[0]} on the left to ${AXIS.at(-1)} on the right. Solid bars, right of the line, beat ${total}.`;
    const line = (row) => [row.method, histogram(row, total), percent(above(row, total), row.outOf)];
    fill("methods", ["method", "", `above ${total}`], METHODS.map(line));
    drawPositions(number, standard);
  };
});

function above({ ways, totals }, total) {
  return sum(ways.filter((_, row) => totals[row] > total));
}

/** This takes more files than the first answer needs, so it follows on its own. */
async function drawPositions(number, standard) {
  const { lowest, outOf } = METHODS[number];
  latestSet = standard;
  const names = lowest.filter((score) => score >= standard.at(-1)).map((score) => `dnd/${number}_${score}`);
  const beating = (arrays) => {
    const ranks = standard.map((_, rank) => arrays[`score_${rank + 1}`]);
    return arrays.ways.filter((_, row) => standard.every((score, rank) => ranks[rank][row] >= score));
  };
  const inWords = (ways) => [
    "Matches or beats it in every position: ",
    element("b", {}, percent(ways, outOf)),
    " ",
    element("span", { className: "exact" }, ...breakable(fraction(ways, outOf))),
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
  return [...new Set(common)].sort((a, b) => a - b);
}

function histogram({ ways, totals }, total) {
  const likeliest = largest(ways);
  const bars = AXIS.map((at) => {
    const style = `--share: ${share(ways[totals.indexOf(at)] ?? 0n, likeliest)}`;
    return element("i", { className: at > total ? "beats" : "", style });
  });
  return element("span", { className: "histogram", ariaHidden: "true" }, ...bars);
}
