/** Yields the same numbers from 1 to 9 for the same seed. */
export function* minutes(seed) {
  for (;;) {
    seed = (seed * 48271) % 2147483647;
    yield 1 + (seed % 9);
  }
}

/** A square grid of two-way streets, as a map from each corner, such as `3/4`, to the streets that leave it. */
export function makeCity(side, seed = 1) {
  if (side < 1) {
    throw new RangeError('a city needs a corner');
  }
  const city = new Map();
  const times = minutes(seed);
  const connect = (from, to) => {
    const time = times.next().value;
    city.get(from).push({ to, time });
    city.get(to).push({ to: from, time });
  };
  for (let x = 0; x < side; x++) {
    for (let y = 0; y < side; y++) {
      city.set(`${x}/${y}`, []);
      if (x > 0) connect(`${x}/${y}`, `${x - 1}/${y}`);
      if (y > 0) connect(`${x}/${y}`, `${x}/${y - 1}`);
    }
  }
  return city;
}
