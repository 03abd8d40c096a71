// Spins beside a heap of small objects, and prints the length in ms of each pause. Time in which another process had
// the CPU is no pause. The argument is the heap's size in MB, or "tsc" for the code and heap of the TypeScript compiler.
'use strict';
const fs = require('node:fs');

/** @type {unknown[]} */
const kept = [];
if (process.argv[2] === 'tsc') {
  const ts = require('typescript');
  const program = ts.createProgram([require.resolve('typescript/lib/typescript.d.ts')], { strict: true, types: [] });
  kept.push(program, ts.getPreEmitDiagnostics(program));
} else {
  while (process.memoryUsage().heapUsed < Number(process.argv[2]) * 1e6) kept.push(Array.from({ length: 100_000 }, (_, id) => ({ id })));
}
globalThis.gc?.();

const schedule = fs.openSync('/proc/thread-self/schedstat', 'r');
const buffer = Buffer.alloc(100);
const waitedMs = () => Number(buffer.toString('latin1', 0, fs.readSync(schedule, buffer, 0, buffer.length, 0)).split(' ')[1]) / 1e6;

/** A clock that stands still while the thread waits for a CPU. */
function now() {
  for (;;) {
    const waited = waitedMs();
    const time = performance.now();
    if (waitedMs() === waited) return time - waited;
  }
}

fs.writeSync(1, `heap ${process.memoryUsage().heapUsed / 1e6}\n`);
for (let last = now(); kept.length > 0; ) {
  const next = now();
  if (next - last > 0.5) fs.writeSync(1, `pause ${next - last}\n`);
  last = next;
}
