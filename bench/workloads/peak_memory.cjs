// Keeps memory use steady while making deep stacks, so that samples pass through the whole ring buffer.
// Prints its peak resident size in MB.
'use strict';

/** @param {number} depth @returns {number} */
function descend(depth) {
  if (depth > 0) return descend(depth - 1) + 1;
  let sum = 0;
  for (let i = 0; i < 1.5e9; i++) sum = (sum + i) | 0;
  return sum;
}

require('typescript');
descend(3000);
console.log((process.resourceUsage().maxRSS * 1024) / 1e6);
