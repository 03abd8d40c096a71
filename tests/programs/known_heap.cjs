// Holds 1,234 Sessions in a field called `forgotten`. With `serve` it adds 1,000 for each line that it reads.
'use strict';
const { Worker, isMainThread } = require('node:worker_threads');

class Session { name = ['one', 'of many'].join(' '); }
class Registry { forgotten = []; }
class Key {}
class Value { constructor(key) { this.key = key; } }
class Garbage {}
class InWorker {}

const registry = (globalThis.registry = new Registry());
const add = (count) => registry.forgotten.push(...Array.from({ length: count }, () => new Session()));

function fill() {
  add(1234);
  globalThis.table = new WeakMap();
  globalThis.holder = { theKey: new Key() };
  globalThis.table.set(globalThis.holder.theKey, new Value(globalThis.holder.theKey));
  for (let i = 0; i < 100; i++) globalThis.table.set(new Garbage(), new Garbage());
}

if (!isMainThread) {
  globalThis.kept = Array.from({ length: 77 }, () => new InWorker());
  require('node:worker_threads').parentPort.postMessage('ready');
  setInterval(() => {}, 1000);
} else {
  fill();
  if (process.argv[2] === 'exit') process.exit(0);
  if (process.argv[2] === 'worker') new Worker(__filename).once('message', () => process.exit(0));
  if (process.argv[2] === 'serve') {
    console.log(process.pid);
    require('node:readline').createInterface({ input: process.stdin }).on('line', () => console.log(add(1000) && 'done'));
  }
}
