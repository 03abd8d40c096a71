// Needs --expose-gc and a flag that compacts the heap. Runs functions between collections that move them.
'use strict';
const { burn } = require('./burn.cjs');

const make = (name) => (0, eval)(`(function ${name}() { let x = 0; for (let i = 0; i < 2e4; i++) x = (Math.imul(x, 7) ^ i) | 0; return x; })`);
const idle = [];
const mover = make('mover');
for (let round = 0; round < 8; round++) {
  for (let i = 0; i < 20; i++) (idle[i] = make('idle'))();
  burn(60, mover);
  globalThis.gc();
}
