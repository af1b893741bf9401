// Undoes packing.hpp.

/** Bytes, deflated and in Base64. */
export type Packed = string;

export interface Runs {
  values: Packed;
  lengths: Packed;
}

function inflated(packed: Packed): Response {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

export function unpackText(packed: Packed): Promise<string> {
  return inflated(packed).text();
}

export async function unpackNumbers(packed: Packed): Promise<number[]> {
  const numbers = [];
  let value = 0;
  let unit = 1;
  for (const byte of new Uint8Array(await inflated(packed).arrayBuffer())) {
    value += (byte & 127) * unit;
    unit *= 128;
    if (byte >= 128) continue;
    numbers.push(value % 2 ? -(value + 1) / 2 : value / 2);
    value = 0;
    unit = 1;
  }
  return numbers;
}

export async function unpackRuns<List extends Uint8Array | Float64Array>(
  runs: Runs,
  kind: new (length: number) => List,
): Promise<List> {
  const [values, lengths] = await Promise.all([runs.values, runs.lengths].map(unpackNumbers));
  const list = new kind(lengths.reduce((total, length) => total + length, 0));
  let at = 0;
  for (let i = 0; i < values.length; i++) {
    for (const end = at + lengths[i]; at < end; at++) list[at] = values[i];
  }
  return list;
}

/** For each position, and for the end, the sum of the values before it. */
export async function unpackTotals(runs: Runs): Promise<Float64Array> {
  const values = await unpackRuns(runs, Float64Array);
  const totals = new Float64Array(values.length + 1);
  for (let i = 0; i < values.length; i++) totals[i + 1] = totals[i] + values[i];
  return totals;
}
