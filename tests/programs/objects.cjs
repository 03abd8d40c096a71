// Allocates known numbers of objects with known fates. Needs --expose-gc.
'use strict';

class Small { a = 1; b = 2; }
class Short { a = 1; }
class Medium { a = 1; }
class Immortal { a = 1; }
class Base { a = 1; }
class Derived extends Base { b = 2; }

const sink = new Array(64).fill(null);
const immortals = [];

function makeSmall(count) {
  for (let i = 0; i < count; i++) sink[i & 63] = new Small(); // The line of small objects.
}

function makeLarge(count) {
  for (let i = 0; i < count; i++) sink[i & 63] = new Array(500);
}

// An optimiser could take the memory for both at once.
function makePairs(count) {
  for (let i = 0; i < count; i++) {
    const first = new Short();
    first.a = new Medium();
    sink[i & 63] = first;
  }
}

function make(Type, count) {
  const list = [];
  for (let i = 0; i < count; i++) list.push(new Type());
  return list;
}

const modes = {
  counts() {
    makeSmall(4_000_000);
    makeLarge(40_000);
    makePairs(5_000_000);
  },

  lives() {
    const mediums = [];
    for (let round = 0; round < 15; round++) {
      make(Short, 5000);
      mediums[round % 6] = round < 9 ? make(Medium, 5000) : null;
      if (round < 9) immortals.push(make(Immortal, 5000));
      if (round >= 5) mediums[(round - 5) % 6] = null;
      globalThis.gc();
    }
  },

  kinds() {
    const map = new Map();
    for (let i = 0; i < 50_000; i++) map.set(`key ${i}`, [new Derived(), { i }, () => i]);
  },

  worker() {
    const { Worker, isMainThread } = require('node:worker_threads');
    if (isMainThread) new Worker(__filename, { argv: ['worker'] });
    else immortals.push(make(Immortal, 100_000));
  },

  // The program wants V8's sampler for itself.
  inspector() {
    immortals.push(make(Immortal, 100_000));
    const session = new (require('node:inspector').Session)();
    session.connect();
    session.post('HeapProfiler.startSampling', { samplingInterval: 1024 });
    immortals.push(make(Medium, 100_000));
    globalThis.gc();
    session.post('HeapProfiler.stopSampling', (error, { profile }) => console.log(JSON.stringify(profile).includes('"inspector"')));
  },
};
modes[process.argv[2]]();
