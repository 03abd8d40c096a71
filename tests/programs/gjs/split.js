// Splits its CPU time 60/30/10.
import { burn } from './burn.js';

function sixty() {
  let sum = 1;
  for (let i = 0; i < 2e6; i++) sum = (Math.imul(sum, 33) + i) | 0;
  return sum;
}

function thirty() {
  let sum = 2;
  for (let i = 0; i < 2e6; i++) sum = (Math.imul(sum, 35) + i) | 0;
  return sum;
}

function ten() {
  let sum = 3;
  for (let i = 0; i < 2e6; i++) sum = (Math.imul(sum, 37) + i) | 0;
  return sum;
}

for (let round = 0; round < Number(ARGV[0] ?? 4); round++) {
  burn(360, sixty);
  burn(180, thirty);
  burn(60, ten);
}
