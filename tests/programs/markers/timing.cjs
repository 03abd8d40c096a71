// Makes marks and measures of each kind in two threads. Each prints its entries.
const { Worker, isMainThread } = require('node:worker_threads');

function spin(rounds) {
  let x = 0;
  for (let i = 0; i < rounds * 4e5; i++) x = (x * 3 + i) & 0xffff;
  return x;
}
const first = (rounds) => spin(rounds);
const second = (rounds) => spin(rounds);

const side = isMainThread ? 'main' : 'worker';
performance.mark(`${side} start`);
first(100);
performance.mark(`${side} middle`);
const start = performance.now();
second(100);
performance.measure(`${side} second`, { start, detail: 'a secret detail' });
performance.measure(`${side} first`, `${side} start`, `${side} middle`);
performance.measure(`${side} since a mark`, `${side} middle`);
performance.measure(`${side} since the origin`);
performance.measure(`${side} overlapping`, { start: start - 1, duration: 2.25 });
performance.measure(`${side} backwards from its end`, { end: start, duration: 12.5 });
performance.mark(`${side} given é😀`, { startTime: start + 1.5 });
// This is no entry of the timeline.
new PerformanceMark(`${side} unlisted`);
for (let i = 0; i < 3; i++) {
  const from = performance.now();
  (i === 1 ? second : first)(50);
  performance.measure('round', { start: from });
}
console.log(JSON.stringify({ side, entries: performance.getEntries() }));
if (isMainThread) new Worker(__filename);
