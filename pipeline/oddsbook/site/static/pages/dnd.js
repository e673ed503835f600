// Sets the published methods side by side, under Python's reply about the one chosen.

import { calculate } from "../calculator.js";
import { byId, element } from "../dom.js";
import { chance, largest, share, sum } from "../exact.js";
import { data } from "../tables.js";

const METHODS = data.methods.map((row) => ({ ...row, ways: row.ways.map(BigInt) }));
const THIN = 0.002; // the axis leaves out totals this rare, beside a method's likeliest
const [LOW, HIGH] = commonTotals();
const TICK = 10 * Math.ceil((HIGH + 1 - LOW) / 45);

calculate(async (question, compute) => {
  const isHouse = question.method === data.houseMethod;
  byId("house").hidden = !isHouse;
  const counts = ([name]) => isHouse || !name.startsWith("house_");
  const reply = await compute(Object.fromEntries(Object.entries(question).filter(counts)));
  return { ...reply, blocks: [...reply.blocks, compared(reply.total)] };
});

function compared(total) {
  const ticks = [];
  for (let at = TICK * Math.ceil(LOW / TICK); at <= HIGH; at += TICK) {
    ticks.push(element("i", { style: `left: ${along(at)}` }, at));
  }
  const axis = element("span", { className: "ticks", ariaHidden: "true" }, ...ticks);
  const line = (method) => {
    const above = sum(method.ways.filter((_, row) => method.totals[row] > total));
    return [method.title, histogram(method, total), chance(above, sum(method.ways))];
  };
  const table = {
    kind: "table",
    look: "ridges",
    id: "methods",
    label: "The total of six scores, by method",
    headings: ["method", axis, `above ${total}`],
    rows: METHODS.map(line),
    words: [0],
  };
  const note = { kind: "note", text: "The solid bars, right of the line, beat the set's total." };
  return { kind: "section", title: "The total of six scores", blocks: [note, table] };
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
