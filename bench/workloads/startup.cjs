// Prints how long after its launch it got control, in milliseconds.
'use strict';
const started = performance.timeOrigin + performance.now();
console.log(started - Number(process.env.BENCH_START) * 1000);
