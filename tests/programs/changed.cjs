// With the argument `new`, one function works, is called and allocates three times as much.
'use strict';
const { burn } = require('./burn.cjs');

class Kept { a = 1; b = 2; }
class Grown { a = 1; b = 2; }

function steady() {
  let sum = 1;
  for (let i = 0; i < 1e5; i++) sum = (Math.imul(sum, 33) + i) | 0;
  return sum;
}

function changed() {
  let sum = 2;
  for (let i = 0; i < 1e5; i++) sum = (Math.imul(sum, 35) + i) | 0;
  return sum;
}

const keep = () => (globalThis.sink = new Kept());
const grow = () => (globalThis.sink = new Grown());

const times = process.argv[2] === 'new' ? 3 : 1;
burn(400, steady);
burn(200 * times, changed);
for (let i = 0; i < 200_000; i++) keep();
for (let i = 0; i < 100_000 * times; i++) grow();
