// Splits its time 60/30/10 by a count of equal steps. It prints "ready" once the three functions are inlined into
// their caller, and runs until it is killed.
//
//   busy:    one endless loop, which V8 optimises while it runs
//   served:  a short batch for each turn of the event loop
//   cold:    the same with hardly any warm-up, for a V8 that does not optimise
//   workers: the main thread is idle. One worker is busy, and another starts for each line of input
const fs = require('node:fs');
const { Worker, isMainThread, workerData } = require('node:worker_threads');

function sixty(x) {
  for (let i = 0; i < 600; i++) x = Math.imul(x, 1103515245) + 12345 | 0; // The line of sixty.
  return x;
}
function thirty(x) {
  for (let i = 0; i < 300; i++) x = Math.imul(x, 1103515245) + 12345 | 0;
  return x;
}
class Small {
  static ten(x) {
    for (let i = 0; i < 100; i++) x = Math.imul(x, 1103515245) + 12345 | 0;
    return x;
  }
}

let sink = 1;
function batch() {
  for (let i = 0; i < 1000; i++) sink = Small.ten(thirty(sixty(sink)));
}

const WARM_BATCHES = 300;
function endless() {
  for (let i = 0, x = 1; ; i = (i + 1) & 0x3fffffff) {
    sink = x = Small.ten(thirty(sixty(x)));
    if (i === WARM_BATCHES * 1000) fs.writeSync(1, 'ready\n');
  }
}

function serve(turn) {
  batch();
  if (turn === WARM_BATCHES) console.log('ready');
  setImmediate(serve, turn + 1);
}

function lateWork() {
  for (const end = Date.now() + 300; Date.now() < end;) for (let i = 0; i < 1e5; i++) sink = Math.imul(sink, 3) + 1 | 0;
}

const mode = isMainThread ? process.argv[2] : workerData;
if (mode === 'busy') endless();
if (mode === 'served') serve(0);
if (mode === 'cold') serve(WARM_BATCHES - 3);
if (mode === 'late') lateWork();
if (mode === 'workers') {
  new Worker(__filename, { workerData: 'busy' });
  process.stdin.on('data', () => new Worker(__filename, { workerData: 'late' }).on('exit', () => console.log('done')));
}
