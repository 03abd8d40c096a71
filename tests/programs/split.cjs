// Splits its CPU time 60/30/10. The arguments are the number of rounds, and a factor for their length.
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

const factor = Number(process.argv[3] ?? 1);
for (let round = 0; round < Number(process.argv[2] ?? 8); round++) {
  burn(126 * factor, sixty);
  burn(63 * factor, thirty);
  burn(21 * factor, ten);
}
