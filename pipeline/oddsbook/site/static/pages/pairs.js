// Looks up a pair of Button Men dice.

import { calculate } from "../calculator.js";
import { chance, largest, mean, share } from "../exact.js";
import { data, load, rowsWhere } from "../tables.js";

calculate(async ({ a, b }) => {
  const tables = await load(`pairs/${data.dice.indexOf(a)}`);
  const [[pair], sizes, reach] = tables.map((table) => rowsWhere(table, { die_b: b }));
  const likeliest = largest(sizes.map((row) => row.ways));
  return {
    headline: {
      text: `Values that a ${a} and a ${b} can capture, on average`,
      figure: mean(pair.field_sum, pair.out_of),
    },
    blocks: [
      bars("How many values", "sizes", sizes, "field_size", likeliest),
      bars("Which values", "reach", reach, "value", pair.out_of),
    ],
  };
});

function bars(title, id, found, column, longest) {
  const rows = found.map(({ ways, out_of: outOf, [column]: amount }) => [
    String(amount),
    chance(ways, outOf),
    { bar: share(ways, longest) },
  ]);
  const headings = [column.replace("_", " "), "chance", ""];
  const table = { kind: "table", look: "bars", id, label: title, headings, rows };
  return { kind: "section", title, blocks: [table] };
}
