// Sums of the tables' rows, in BigInts, and how people read them. Only drawing uses floats.

export const sum = (ways) => ways.reduce((total, more) => total + more, 0n);
// biome-ignore lint/complexity/useMathMinMax: Math.max takes no BigInts
export const largest = (ways) => ways.reduce((most, next) => (next > most ? next : most), 0n);

/** For the length of a bar, or the shade of a cell. */
export const share = (ways, outOf) => Number((ways * 10000n) / outOf) / 10000;

/** A mean to some decimal places. A half rounds up, as it does in `figures.py`. */
export function decimal(total, outOf, places = 2) {
  const units = (2n * total * 10n ** BigInt(places) + outOf) / (2n * outOf);
  const text = (Number(units || total > 0n) / 10 ** places).toFixed(places);
  return units || !total ? text : `<${text}`;
}

/** A percentage that reads 0% or 100% only when it is exactly that. */
export function percent(ways, outOf, places = 2) {
  if (ways === 0n || ways === outOf) return ways ? "100%" : "0%";
  const steps = 100n * 10n ** BigInt(places);
  if (ways * steps < outOf) return `<${percent(1n, steps, places)}`;
  if ((outOf - ways) * steps < outOf) return `>${percent(steps - 1n, steps, places)}`;
  return `${decimal(100n * ways, outOf, places)}%`;
}

/** A fraction in lowest terms. */
export function fraction(ways, outOf) {
  let [common, rest] = [outOf, ways];
  while (rest) [common, rest] = [rest, common % rest];
  return common === outOf ? `${ways / common}` : `${ways / common}/${outOf / common}`;
}

// The figures of a reply, which `calculators/reply.py` describes.

export function chance(ways, outOf) {
  return { text: percent(ways, outOf), exact: fraction(ways, outOf) };
}

export function mean(total, outOf, places = 2) {
  return { text: decimal(total, outOf, places), exact: fraction(total, outOf) };
}

/** A cell of a heat map is a bare percentage, or a dot for a tiny one, so that many fit a phone. */
export function heat(ways, outOf, hottest, about) {
  const rounded = percent(ways, outOf, 1);
  const short = rounded.startsWith("<") ? "·" : rounded.slice(0, -1);
  return { ...chance(ways, outOf), short, about, heat: share(ways, hottest) };
}
