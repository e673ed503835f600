// Chances as BigInts, and how people read them. Only drawing uses floats.

export const sum = (ways) => ways.reduce((total, more) => total + more, 0n);
export const largest = (ways) => ways.reduce((most, next) => (next > most ? next : most), 0n);

/** For the length of a bar, or the shade of a cell. */
export const share = (ways, outOf) => Number((ways * 10000n) / outOf) / 10000;

/** A percentage that reads 0% or 100% only when it is exactly that. */
export function percent(ways, outOf, places = 2) {
  if (ways === 0n || ways === outOf) return ways ? "100%" : "0%";
  const steps = 100n * 10n ** BigInt(places);
  const shown = (step) => `${(Number(step) / 10 ** places).toFixed(places)}%`;
  if (ways * steps < outOf) return `<${shown(1n)}`;
  if ((outOf - ways) * steps < outOf) return `>${shown(steps - 1n)}`;
  return shown((2n * ways * steps + outOf) / (2n * outOf));
}

/** A fraction in lowest terms. */
export function fraction(ways, outOf) {
  let [common, rest] = [outOf, ways];
  while (rest) [common, rest] = [rest, common % rest];
  return common === outOf ? `${ways / common}` : `${ways / common}/${outOf / common}`;
}
