// Waits for 0.1 and 0.4 ms and computes for 0.1 ms, in turn, here and in a worker. Each prints the time of each
// step, less the time that the thread stood in line for a CPU.
'use strict';
const fs = require('fs');
const { Worker, isMainThread } = require('worker_threads');

const cell = new Int32Array(new SharedArrayBuffer(4));

function shortWait() {
  Atomics.wait(cell, 0, 0, 0.1);
}

function longWait() {
  Atomics.wait(cell, 0, 0, 0.4);
}

function computes() {
  for (const end = performance.now() + 0.1; performance.now() < end; );
}

function measure() {
  const statistics = fs.openSync('/proc/thread-self/schedstat');
  const buffer = Buffer.alloc(100);
  const queued = () => buffer.latin1Slice(0, fs.readSync(statistics, buffer, 0, buffer.length, 0)).split(' ')[1] / 1e6;
  const took = { shortWait: 0, longWait: 0, computes: 0 };
  for (let round = 0; round < Number(process.argv[2]); round++) {
    for (const step of [shortWait, longWait, computes]) {
      const [before, start] = [queued(), performance.now()];
      step();
      took[step.name] += performance.now() - start - (queued() - before);
    }
  }
  console.log(JSON.stringify({ thread: isMainThread ? 'main' : 'worker', took }));
}

if (isMainThread) new Worker(__filename, { argv: process.argv.slice(2) });
measure();
