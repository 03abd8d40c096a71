// Makes batches of functions of one size, and has each batch collected so that the next takes its addresses.
// Only the middle batch runs hot. Prints the CPU time of the hot and the cold batches.
'use strict';
const { burn, cpuMs } = require('./burn.cjs');

const used = { hot: 0, cold: 0 };

function runBatch(label) {
  const batch = Array.from({ length: 16 }, (_, index) =>
    (0, eval)(`(function ${label}${index}(n) { let x = ${index}; while (n--) x = (Math.imul(x, 7) ^ n) | 0; return x; })`),
  );
  const start = cpuMs();
  for (const member of batch) {
    for (let i = 0; i < 4000; i++) member(25);
    if (label === 'hot') burn(60, () => member(1e5));
  }
  used[label] += cpuMs() - start;
}

for (const label of ['cold', 'cold', 'cold', 'hot', 'cold', 'cold', 'cold']) {
  runBatch(label);
  for (let i = 0; i < 10; i++) globalThis.gc();
}
console.log(JSON.stringify(used));
