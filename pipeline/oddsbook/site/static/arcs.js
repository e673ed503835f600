// Adds up the precomputed rolls of one pool.

import { fraction, largest, percent, share, sum } from "./exact.js";
import { Unanswerable, answer, byId, calculate, data, element, fill, load } from "./page.js";

const MAX_TERMS_SHOWN = 60;
const WORDS = Object.fromEntries(data.symbols);
const SYMBOLS = Object.keys(WORDS);

calculate(async (values) => {
  const pool = data.factors.map(([die]) => Number(values[die]));
  if (pool.reduce((a, b) => a + b) > data.maxDice) {
    throw new Unanswerable(`These tables stop at ${data.maxDice} dice in a pool.`);
  }
  const limits = SYMBOLS.map((symbol) => limit(symbol, values)).filter(Boolean);
  const rolls = await load(`arcs/${pool.join("-")}`);
  return () => {
    const outOf = sum(rolls.ways);
    const ways = sum(rolls.ways.filter((_, row) => limits.every(within(rolls, row))));
    const question = limits.map(inWords).join(" and ") || "any roll at all";
    answer(`Chance of ${question}`, percent(ways, outOf), fraction(ways, outOf));
    drawHeatMap(rolls, outOf, values.down, values.across);
    drawAtLeast(rolls, outOf);
    drawFunction(pool, rolls, outOf);
    pool.forEach((count, kind) => (byId(`count-${kind}`).textContent = `× ${count}`));
    byId("pool-csv").href = `pools/${pool.join("-")}.csv`;
  };
});

function limit(symbol, values) {
  const least = Number(values[`min_${symbol}`]);
  const most = Number(values[`max_${symbol}`] || Infinity);
  if (least > most) {
    throw new Unanswerable(`At least ${least} ${WORDS[symbol]} is more than at most ${most}.`);
  }
  return least > 0 || most < Infinity ? { symbol, least, most } : null;
}

function within(rolls, row) {
  return ({ symbol, least, most }) => least <= rolls[symbol][row] && rolls[symbol][row] <= most;
}

function inWords({ symbol, least, most }) {
  const counted = (n) => `${n} ${n === 1 ? WORDS[symbol].slice(0, -1) : WORDS[symbol]}`;
  if (most === 0) return `no ${WORDS[symbol]}`;
  if (most === Infinity) return `at least ${counted(least)}`;
  if (least === 0) return `at most ${counted(most)}`;
  return least === most ? `exactly ${counted(most)}` : `${least} to ${counted(most)}`;
}

/** A count of no ways for each amount, from 0 to the highest of these. */
function zeros(amounts) {
  return Array(amounts.reduce((a, b) => Math.max(a, b)) + 1).fill(0n);
}

/** A cell is a bare percentage, or a dot for a tiny one, so that a large pool fits a phone. */
function heatCell(ways, outOf, hottest) {
  if (!ways) return "";
  const chance = percent(ways, outOf, 1);
  const style = `--heat: ${share(ways, hottest)}`;
  const text = chance.startsWith("<") ? "·" : chance.slice(0, -1);
  return element("td", { title: fraction(ways, outOf), ariaLabel: chance, style }, text);
}

function drawHeatMap(rolls, outOf, down, across) {
  const empty = zeros(rolls[across]);
  const cells = zeros(rolls[down]).map(() => [...empty]);
  rolls.ways.forEach((ways, row) => (cells[rolls[down][row]][rolls[across][row]] += ways));
  const hottest = largest(cells.flat());
  const line = (row, amount) => [amount, ...row.map((ways) => heatCell(ways, outOf, hottest))];
  fill("heat-map", ["", ...empty.keys()], cells.map(line));
  byId("heat-map").ariaLabel = `${WORDS[down]} down, ${WORDS[across]} across`;
}

function drawAtLeast(rolls, outOf) {
  const rolled = SYMBOLS.filter((symbol) => rolls[symbol].some(Boolean));
  const exactly = rolled.map((symbol) => {
    const ways = zeros(rolls[symbol]);
    rolls[symbol].forEach((amount, row) => (ways[amount] += rolls.ways[row]));
    return ways;
  });
  const most = Math.max(0, ...exactly.map((ways) => ways.length - 1));
  const rows = Array.from({ length: most }, (_, row) => [
    row + 1,
    ...exactly.map((ways) => heatCell(sum(ways.slice(row + 1)), outOf, outOf)),
  ]);
  fill("at-least", ["", ...rolled.map((symbol) => WORDS[symbol])], rows);
}

function drawFunction(pool, rolls, outOf) {
  const power = (base, exponent) => (exponent > 1 ? `${base}^${exponent}` : exponent ? base : "");
  const term = (ways, row) => {
    const powers = SYMBOLS.filter((symbol) => rolls[symbol][row]).map((symbol) =>
      power(data.letters[symbol], rolls[symbol][row]),
    );
    return (ways === 1n && powers.length ? powers : [ways, ...powers]).join(" ");
  };
  const product = data.factors.map(([, factor], kind) => power(factor, pool[kind])).join(" ");
  typeset("function", `${product.trim() || 1} / ${outOf}`);
  const terms = rolls.ways.length;
  typeset(
    "expanded",
    terms > MAX_TERMS_SHOWN
      ? `= ${terms.toLocaleString("en")} terms`
      : `= (${rolls.ways.map(term).join(" + ")}) / ${outOf}`,
  );
}

function typeset(id, formula) {
  const tight = formula.replace(/(?<=\w) (?=[a-z]\b)/g, "\u202f");
  const pieces = tight.split(/\^(\d+)/);
  const raised = (piece, at) => (at % 2 ? element("sup", {}, piece) : piece);
  byId(id).replaceChildren(...pieces.map(raised));
}
