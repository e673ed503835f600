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
  const files = await Promise.all(GOALS.map((_, number) => load(`battles/${fresh}-${damaged}-${number}`)));
  const best = files.map((columns) => rowsWhere(columns, defender)[0]);
  if (!best[0]) throw outside;
  return () => {
    const chosen = best[GOALS.indexOf(goal)];
    answer(advice(chosen), percent(chosen.ways, chosen.out_of), fraction(chosen.ways, chosen.out_of));
    fill("goals", ["goal", "pool", "chance", "taken"], best.map((row, number) => [GOALS[number], ...summary(row)]));
  };
});

const rollsDice = (row) => DICE.some((die) => row[die]);

function advice(row) {
  if (!rollsDice(row)) return row.ways ? "You need no roll for that." : "No pool can do that.";
  return `Roll ${DICE.filter((die) => row[die]).map((die) => `${row[die]} ${die}`).join(", ")}`;
}

function summary(row) {
  const chance = percent(row.ways, row.out_of);
  if (!rollsDice(row)) return [row.ways ? "no roll" : "none", chance, ""];
  return [DICE.map((die) => row[die]).join("-"), chance, row.expected_hits_taken.toFixed(1)];
}
