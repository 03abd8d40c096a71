// Runs a regular expression and WebAssembly that are compiled before it prints "ready".
const { run } = require('../count_down.cjs');
const haystack = 'ab'.repeat(500);

function round(turn) {
  run(1e7);
  /(a|b)+c/.test(haystack);
  if (turn === 20) console.log('ready');
  setImmediate(round, turn + 1);
}
round(0);
