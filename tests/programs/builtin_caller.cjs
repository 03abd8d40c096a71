// readShapes spends its time in an inline cache, which has no frame of its own.
'use strict';
const { burn } = require('./burn.cjs');

const shapes = Array.from({ length: 64 }, (_, i) => ({ [`key${i}`]: i, value: i }));

function readShapes() {
  let sum = 0;
  for (let i = 0; i < 1e5; i++) sum += shapes[i & 63].value; // slow access
  return sum;
}

burn(700, readShapes);
