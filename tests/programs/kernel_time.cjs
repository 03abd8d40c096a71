// Alternates, far faster than the sampler, between a system call and computing. Prints the time of each.
'use strict';
const fs = require('fs');
const { cpuMs } = require('./burn.cjs');

const zeros = fs.openSync('/dev/zero');
const buffer = Buffer.alloc(8 << 20);

function inKernel() {
  fs.readSync(zeros, buffer, 0, (1 + Math.random() * 7) << 20);
}

function inUser() {
  let sum = 0;
  for (let i = 0; i < 2e5; i++) sum = (Math.imul(sum, 33) + i) | 0;
  globalThis.sink = sum;
}

const used = { inKernel: 0, inUser: 0 };
for (const end = cpuMs() + 3000; cpuMs() < end; ) {
  // How fast each is depends on the machine, so the one that is behind its share goes next.
  const step = 2 * used.inKernel < used.inUser ? inKernel : inUser;
  const start = cpuMs();
  step();
  used[step.name] += cpuMs() - start;
}
console.log(JSON.stringify(used));
