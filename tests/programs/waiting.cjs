// Computes, sleeps and waits for a child. Prints the wall time of each.
'use strict';
const { execFileSync } = require('child_process');
const { burn } = require('./burn.cjs');

function computes() {
  burn(300, Math.random);
}

function sleeps() {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 600);
}

function waitsForChild() {
  execFileSync('sleep', ['0.3']);
}

const took = {};
for (const step of [computes, sleeps, waitsForChild]) {
  const start = performance.now();
  step();
  took[step.name] = performance.now() - start;
}
setTimeout(() => console.log(JSON.stringify(took)), 200);
