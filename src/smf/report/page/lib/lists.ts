export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function distinct<T>(values: readonly T[]): T[] {
  return [...new Set(values)];
}

export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(high, value));
}

/** At most `count` of the values, evenly spread and in order. */
export function thinned<T>(values: readonly T[], count: number): T[] {
  const length = Math.min(count, values.length);
  return Array.from({ length }, (_, i) => values[Math.floor(((i + 0.5) * values.length) / length)]);
}

/** Makes a value once for each key. */
export function remembered<Key, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const made = new Map<Key, Value>();
  return (key) => {
    if (!made.has(key)) made.set(key, make(key));
    return made.get(key) as Value;
  };
}
