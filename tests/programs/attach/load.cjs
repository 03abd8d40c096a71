// Keeps every part of Node busy, and checks its own results. It answers each line of input with "alive" and its count
// of rounds. Threads are in collections, in malloc, in system calls and in Atomics.wait, and workers start and end.
const assert = require('node:assert');
const fs = require('node:fs');
const vm = require('node:vm');
const { Worker, isMainThread, workerData } = require('node:worker_threads');

class Item {
  constructor(id) {
    this.id = id;
    this.parts = [id, `${id}`];
  }
}

const kept = new Array(20_000).fill(null);
let rounds = 0;
function round() {
  let sum = 0;
  for (let i = 0; i < 2000; i++) sum += (kept[(rounds * 2000 + i) % kept.length] = new Item(i)).parts[0];
  assert.equal(sum, 1999000);
  for (let i = 0; i < 20; i++) assert.equal(Buffer.alloc(10_000, i)[9999], i);
  assert.equal(new Function('x', `return x + ${rounds % 50}`)(1), 1 + rounds % 50);
  assert.match(`order ${rounds}`, /^order \d+$/);
  if (rounds++ % 50 === 0) assert.equal(vm.runInNewContext('let n = 0; for (let i = 0; i < 1e5; i++) n++; n'), 1e5);
}

function churnWorkers(count) {
  const worker = new Worker(__filename, { workerData: 'brief' });
  if (count % 3 === 0) setTimeout(() => worker.terminate(), count % 40);
  worker.on('exit', () => setTimeout(churnWorkers, 20, count + 1));
}

if (isMainThread) {
  for (const role of ['busy', 'waiting', 'idle']) new Worker(__filename, { workerData: role });
  churnWorkers(0);
  setInterval(round, 1);
  setInterval(() => fs.readFile(__filename, assert.ifError), 5);
  process.stdin.on('data', () => console.log(`alive ${rounds}`));
  setTimeout(() => console.log('ready'), 300);
}
if (workerData === 'brief') round();
if (workerData === 'idle') setInterval(() => {}, 1e6);
if (workerData === 'waiting') assert.fail(Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0));
if (workerData === 'busy') for (;;) round();
