import { Queue } from './queue.mjs';

/** The least time from `start` to each corner. */
export function timesFrom(city, start) {
  if (!city.has(start)) throw new RangeError(`there is no corner ${start}`);
  const times = new Map();
  const queue = new Queue();
  queue.push(start, 0);
  while (queue.size > 0) {
    const { item: corner, cost } = queue.pop();
    if (times.has(corner)) continue;
    times.set(corner, cost);
    for (const { to, time } of city.get(corner)) {
      if (!times.has(to)) queue.push(to, cost + time);
    }
  }
  return times;
}

/** The corners, from the one whose longest trip is the shortest. */
export function rankDepots(city) {
  return [...city.keys()]
    .map((corner) => ({ corner, longest: Math.max(...timesFrom(city, corner).values()) }))
    .sort((a, b) => a.longest - b.longest);
}

export function describe({ corner, longest }) {
  if (longest >= 600) {
    return `${corner}: ${Math.round(longest / 60)} hours`;
  }
  return `${corner}: ${longest} minutes`;
}
