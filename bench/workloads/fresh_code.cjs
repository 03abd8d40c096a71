// Makes functions and drops them, and prints its own resident memory and its parent's as it goes.
'use strict';
const fs = require('node:fs');

const [STAGES, EACH] = [4, 80_000];

/** @param {number} pid */
const megabytesOf = (pid) => ((Number(/VmRSS:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) * 1024) / 1e6).toFixed(0);

for (let i = 1; i <= STAGES * EACH; i++) {
  new Function(`return function render${i}(row) { return row * ${i}; }`)()(1);
  if (i % EACH === 0) console.log(`| ${i} | ${megabytesOf(process.pid)} | ${megabytesOf(process.ppid)} |`);
}
