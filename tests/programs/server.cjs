// Obeys lines on stdin and answers each. Counts signals if given "trap".
'use strict';
const { burn } = require('./burn.cjs');

const signals = [];
if (process.argv[2] === 'trap') {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => {
      signals.push(signal);
      // Long enough for a second copy to arrive.
      setTimeout(() => {
        console.log(signals.join());
        process.exit(7);
      }, 300);
    });
  }
}

require('readline')
  .createInterface({ input: process.stdin })
  .on('line', (line) => {
    const [name, ms] = line.split(' ');
    burn(Number(ms), (0, eval)(`(function ${name}() { let x = 0; for (let i = 0; i < 1e5; i++) x = (Math.imul(x, 7) ^ i) | 0; return x; })`));
    console.log('done');
  });
console.log(process.pid);
