// Looks a battle up in the table of best pools.

import { fraction, percent } from "./exact.js";
import { Unanswerable, answer, calculate, data, fill, form, load, rowsWhere } from "./page.js";

const GOALS = [...form.elements.goal.options].map((option) => option.value);
const DICE = ["skirmish", "assault", "raid"];

calculate(async ({ goal, ...typed }) => {
  const pieces = Object.fromEntries(Object.entries(typed).map(([name, n]) => [name, Number(n)]));
  const { ships_fresh: fresh, ships_damaged: damaged, ...defender } = pieces;
  const outside = new Unanswerable(
    `The table has 1 to ${data.max_ships} attacking ships, against at least one piece: ` +
      `up to ${data.max_enemy_ships} ships and ${data.max_buildings} buildings.`,
  );
  if (fresh + damaged < 1 || fresh + damaged > data.max_ships) throw outside;
  const rows = rowsWhere(await load(`battles/${fresh}-${damaged}`), defender);
  if (!rows.length) throw outside;
  const best = (wanted) => rows.find((row) => row.goal === wanted);
  return () => {
    const { ways, out_of: outOf } = best(goal);
    answer(advice(best(goal)), percent(ways, outOf), fraction(ways, outOf));
    fill("goals", ["goal", "roll", "chance", "hits taken"], GOALS.map(best).map(summary));
  };
});

function pool(row) {
  return DICE.filter((die) => row[die]).map((die) => `${row[die]}\u00a0${die}`).join(", ");
}

function advice(row) {
  if (pool(row)) return `Roll ${pool(row)}`;
  return row.ways ? "You need no roll for that." : "No pool can do that.";
}

function summary(row) {
  const chance = percent(row.ways, row.out_of);
  if (!pool(row)) return [row.goal, row.ways ? "no need" : "no use", chance, ""];
  return [row.goal, pool(row), chance, row.expected_hits_taken.toFixed(1)];
}
