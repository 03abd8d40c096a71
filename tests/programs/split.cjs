// Splits its CPU time 60/30/10.
'use strict';
const { burn } = require('./burn.cjs');

function sixty() {
  let sum = 1;
  for (let i = 0; i < 1e5; i++) sum = (Math.imul(sum, 33) + i) | 0;
  return sum;
}

function thirty() {
  let sum = 2;
  for (let i = 0; i < 1e5; i++) sum = (Math.imul(sum, 35) + i) | 0;
  return sum;
}

function ten() {
  let sum = 3;
  for (let i = 0; i < 1e5; i++) sum = (Math.imul(sum, 37) + i) | 0;
  return sum;
}

for (let round = 0; round < Number(process.argv[2] ?? 8); round++) {
  burn(126, sixty);
  burn(63, thirty);
  burn(21, ten);
}
