// Looks up a pair of Button Men dice.

import { fraction, largest, percent, share } from "./exact.js";
import { answer, calculate, data, element, fill, load, rowsWhere } from "./page.js";

const TABLES = ["bm_pairs", "bm_pair_pmf", "bm_pair_reach"];

calculate(async ({ a, b }) => {
  const rows = async (table) => rowsWhere(await load(`${table}/${data.indexOf(a)}`), { die_b: b });
  const [[pair], sizes, reach] = await Promise.all(TABLES.map(rows));
  return () => {
    const exact = fraction(pair.field_sum, pair.out_of);
    answer(`Expected field of ${a} and ${b}`, pair.expected_field.toFixed(2), exact);
    drawBars("sizes", "values", sizes, "field_size", largest(sizes.map((row) => row.ways)));
    drawBars("reach", "value", reach, "value", pair.out_of);
  };
});

function drawBars(id, heading, rows, column, longest) {
  const line = ({ ways, out_of: outOf, [column]: label }) => [
    label,
    element("td", { title: fraction(ways, outOf) }, percent(ways, outOf)),
    element("span", { className: "bar", style: `--share: ${share(ways, longest)}` }),
  ];
  fill(id, [heading, "chance", ""], rows.map(line));
}
