// Makes functions and drops them, as a template engine does. One lives from the start to the end.
'use strict';
const { burn } = require('./burn.cjs');

const body = `if (row === undefined) return 0; ${'row.a = row.b + row.c;'.repeat(100)}`;
const survivor = new Function('return function survivor() { let sum = 1; for (let i = 0; i < 1e5; i++) sum = (Math.imul(sum, 33) + i) | 0; return sum; }')();
survivor();

for (let round = 0; round < Number(process.argv[2] ?? 12); round++) {
  for (let i = 0; i < 1000; i++) new Function('row', `${body} return ${round * 1000 + i};`)();
  globalThis.gc?.();
}
burn(600, survivor);
