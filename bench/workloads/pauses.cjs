// Holds a heap of that many MB, and spins. For each line of input, it prints its longest pause since the last, in ms.
'use strict';

/** @type {object[][]} */
const held = [];
while (process.memoryUsage().heapUsed < Number(process.argv[2]) * 1e6) held.push(Array.from({ length: 50_000 }, (_, id) => ({ id, name: `user ${id}`, tags: [id] })));

let longest = 0;
let last = performance.now();
(function spin() {
  const time = performance.now();
  longest = Math.max(longest, time - last);
  last = time;
  if (held.length > 0) setImmediate(spin);
})();

process.stdin.on('end', () => process.exit()).on('data', () => {
  console.log(longest);
  longest = 0;
});
