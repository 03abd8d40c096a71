// Does the same work near the root of the stack and 3,000 calls deep, in turn. It runs on gjs too.
'use strict';

function work() {
  let sum = 1;
  for (let i = 0; i < 5e6; i++) sum = (sum * 33 + i) & 0xffff;
  return sum;
}

function descend(depth) {
  return depth === 0 ? work() : descend(depth - 1) + 1;
}

function shallow() {
  return descend(1) + 1;
}

function deep() {
  return descend(3000) + 1;
}

function main() {
  for (let round = 0; round < 5; round++) globalThis.sink = descend(1);
  for (let round = 0; round < 40; round++) globalThis.sink = shallow() + deep();
}

main();
