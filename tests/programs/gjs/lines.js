// Each function spends nearly all its time on the line that is marked with its name.
import { burn } from './burn.js';

const json = `[${'1,'.repeat(999)}0]`;
const words = 'ab'.repeat(500);

function loops(seed) {
  let sum = seed;
  for (let i = 0; i < 10; i++) sum ^= i;
  for (let i = 0; i < 3000; i++) sum = (Math.imul(sum, 33) + i) | 0; // loops
  for (let i = 0; i < 10; i++) sum ^= i;
  return sum;
}

function inlined(value) {
  let next = value + 1;
  for (let i = 0; i < 20; i++) next = (next + 1e6) % 1009.5; // inlined
  return next;
}

function caller(seed) {
  let sum = seed;
  for (let i = 0; i < 10; i++) sum = inlined(sum);
  return sum;
}

function parses(seed) {
  const first = JSON.parse('1');
  const second = JSON.parse(json); // parses
  const third = JSON.parse('2');
  return seed + first + second.length + third;
}

function makes(seed) {
  globalThis.few = seed % 100 === 0 ? { seed } : null;
  for (let i = 0; i < 100; i++) globalThis.many = [{ seed }, { seed }, { seed }, words]; // makes
  return seed;
}

for (const work of [loops, caller, parses, makes]) {
  burn(150, () => {
    for (let i = 0; i < 200; i++) globalThis.sink = work(i);
  });
}
