// Computes at the bottom of a recursion that is argv[2] deep.
'use strict';
const { burn } = require('./burn.cjs');

function bottom() {
  let x = 0;
  for (let i = 0; i < 1e5; i++) x = (Math.imul(x, 33) + i) | 0;
  return x;
}

function descend(depth) {
  return depth === 0 ? burn(300, bottom) : descend(depth - 1) + 1;
}

descend(Number(process.argv[2]));
