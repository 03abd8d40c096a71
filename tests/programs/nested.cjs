// outer calls middle calls inner, which has one hot line. Tests find lines by their comments.
'use strict';
const { burn } = require('./burn.cjs');

function inner(seed) {
  let x = seed;
  for (let i = 0; i < 300; i++) x = (Math.imul(x, 33) + i) | 0; // hot line
  return x;
}

function middle(seed) {
  const next = seed + 1;
  return inner(next) & 0xffff; // calls inner
}

function outer() {
  let sum = 0;
  for (let i = 0; i < 100; i++) {
    const seed = i + sum;
    sum ^= middle(seed); // calls middle
  }
  return sum;
}

burn(700, outer);
