// Looks up the chance of a trip attack.

import { calculate } from "../calculator.js";
import { chance, heat } from "../exact.js";
import { data, load, rowsWhere } from "../tables.js";

const KEY =
  "In percent, with the trip die down and its target across. Tap a figure for its fraction.";

calculate(async ({ trip, target }) => {
  const duels = await load("trips");
  const duel = (a, b) => rowsWhere(duels, { attacker: a, target: b })[0];
  const about = (a, b) => `A trip ${a} takes a ${b}`;
  const cell = (a, b) => {
    const { ways, out_of: outOf } = duel(a, b);
    return heat(ways, outOf, outOf, about(a, b));
  };
  const { legal, ways, out_of: outOf } = duel(trip, target);
  const grid = {
    kind: "table",
    look: "heat",
    id: "trips",
    label: "Trip odds",
    headings: ["", ...data.common],
    rows: data.common.map((a) => [a, ...data.common.map((b) => cell(a, b))]),
  };
  return {
    headline: {
      text: legal ? about(trip, target) : `A trip ${trip} may not attack a ${target}`,
      figure: chance(ways, outOf),
    },
    blocks: [
      { kind: "section", title: "The usual sizes", blocks: [grid, { kind: "note", text: KEY }] },
    ],
  };
});
