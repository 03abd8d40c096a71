// Keeps each of 200,000 sessions in a variable that dies before the program does. For gjs, and for Node with --expose-gc.
'use strict';

class Session { constructor(id) { this.id = id; this.hits = 0; this.user = null; } }

const mode = globalThis.process?.argv[2];
const collect = globalThis.gc ?? globalThis.imports.system.gc;

function open(sessions, id) {
  sessions[mode === 'tight' || mode === 'calm' ? id % 100 : id] = new Session(id);
}

function receive(buffers, size) {
  buffers.push(Buffer.alloc(size));
}

function serve() {
  const sessions = [];
  const buffers = [];
  for (let id = 0; id < 200_000; id++) {
    open(sessions, id);
    if (mode === 'buffers' && id % 100 === 0) receive(buffers, 1 << 15);
    if (mode === 'huge' && id % 36_000 === 10_000) receive(buffers, 1 << 20);
    if (mode !== 'calm' && id % 20_000 === 19_999) collect();
  }
  globalThis.count = sessions.length + buffers.length;
}

if (mode === 'worker') new (require('node:worker_threads').Worker)(__filename);
else serve();
if (mode === 'exit') process.exit();
if (mode === 'throw') throw new Error('the end');
