/**
 * Measures every subject once a round, in an order that turns round each time, so that all meet the
 * same load. Gives one object a round, with each subject's sample under its name.
 */
export async function interleave(subjects, rounds, measure) {
  const order = Object.entries(subjects);
  const samples = [];
  for (let round = 0; round < rounds; round++) {
    const sample = {};
    for (const [name, subject] of order) sample[name] = await measure(subject);
    samples.push(sample);
    order.reverse();
  }
  return samples;
}

export function median(values, decimals = 0) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
  return Number(middle.toFixed(decimals));
}

/** The median, with the least and the most of the rounds. */
export function spread(values, decimals = 0) {
  const [least, most] = [Math.min(...values), Math.max(...values)].map((value) =>
    value.toFixed(decimals),
  );
  return `${median(values, decimals).toFixed(decimals)} (${least} to ${most})`;
}

/** The same of rounds that each have several samples, and count by their median. */
export function spreadOfRounds(values, perRound, decimals = 0) {
  const medians = Array.from({ length: values.length / perRound }, (_, round) =>
    median(values.slice(round * perRound, (round + 1) * perRound), decimals),
  );
  return spread(medians, decimals);
}
