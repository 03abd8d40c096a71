'use strict';
const { burn } = require('./burn.cjs');
const { run } = require('./count_down.cjs');

const haystack = 'ab'.repeat(500);
burn(400, function callsWasm() {
  run(1e6);
});
burn(400, function callsRegexp() {
  return /(a|b)+c/.test(haystack);
});
