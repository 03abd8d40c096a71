// Things that a heap tracer could break. The argument names one, and the output must be the same without the tracer.
'use strict';
const childProcess = require('node:child_process');
const fs = require('node:fs');
const { once } = require('node:events');
const v8 = require('node:v8');
const vm = require('node:vm');

// The tracer protects pages that have not changed for a while.
function churn(count = 1000) {
  let list = null;
  for (let i = 0; i < count; ++i) list = { next: i % 100 === 0 ? null : list };
  return list;
}

const bytes = (text) => [text.length, ...Buffer.from(text)];
const section = (id, content) => [id, content.length, ...content];

// (memory 1) (func (export "load") (param i32) (result i32) (i32.load (local.get 0)))
function webAssemblyLoad() {
  const binary = Uint8Array.from([
    ...[0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
    ...section(1, [1, 0x60, 1, 0x7f, 1, 0x7f]),
    ...section(3, [1, 0]),
    ...section(5, [1, 0, 1]),
    ...section(7, [1, ...bytes('load'), 0, 0]),
    ...section(10, [1, 7, 0, 0x20, 0, 0x28, 2, 0, 0x0b]),
  ]);
  return new WebAssembly.Instance(new WebAssembly.Module(binary)).exports.load;
}

function failure(body) {
  try {
    return body();
  } catch (error) {
    return error.code ?? error.message;
  }
}

const cases = {
  // A short typed array has its bytes inside V8's heap at first.
  async systemCalls() {
    const buffers = [new Uint8Array(16), new Uint8Array(16), Buffer.alloc(5000)];
    const file = fs.openSync(__filename, 'r');
    churn();
    fs.readSync(file, buffers[0], 0, 16, 0);
    await new Promise((resolve) => fs.readv(file, buffers.slice(1), 16, resolve));
    console.log(Buffer.concat(buffers).toString('latin1', 0, 60));
  },

  async others() {
    const worker = new (require('node:worker_threads').Worker)('require("worker_threads").parentPort.postMessage([{}, 2]); for (;;);', { eval: true });
    console.log(await once(worker, 'message'), await worker.terminate());
    churn();
    console.log(process.execArgv, childProcess.execFileSync(process.execPath, ['-p', 'process.execArgv'], { encoding: 'utf8' }));
  },

  async signals() {
    const load = webAssemblyLoad();
    churn();
    console.log(load(0), failure(() => load(1e6)));
    const alive = setInterval(() => {}, 1000);
    const signalled = once(process, 'SIGSEGV');
    churn();
    process.kill(process.pid, 'SIGSEGV');
    console.log(await signalled);
    clearInterval(alive);
    churn();
  },

  limits() {
    const deep = () => 1 + deep();
    console.log(failure(deep), failure(() => vm.runInNewContext('for (;;);', {}, { timeout: 20 })));
  },

  async coverage() {
    const session = new (require('node:inspector/promises').Session)();
    session.connect();
    await session.post('Profiler.enable');
    await session.post('Profiler.startPreciseCoverage', { callCount: true });
    vm.runInThisContext('function counted() {} for (let i = 0; i < 7; ++i) counted();', { filename: 'counted' });
    const { result } = await session.post('Profiler.takePreciseCoverage');
    console.log(result.find(({ url }) => url === 'counted').functions.map(({ ranges }) => ranges[0].count));
  },

  // V8 changes these objects in place, or holds them in unusual ways.
  async shapes() {
    const queue = Array.from({ length: 2000 }, (_, number) => ({ number }));
    const table = { first: {}, second: {}, third: {} };
    const keys = { [`${'k'.repeat(200_000)}!`]: {} };
    const context = vm.createContext({ queue });
    const registry = new FinalizationRegistry(() => {});
    const references = queue.slice(0, 50).map((each) => new WeakRef(each));
    for (let round = 0; round < 4; ++round) {
      for (let i = 0; i < 100; ++i) registry.register(queue.shift(), {}, table);
      queue.splice(0, 50);
      queue.length = Math.floor(queue.length / 3) + 200;
      delete table[Object.keys(table)[0]];
      const key = ['k'.repeat(200_000), '!'].join('');
      console.log(vm.runInContext('queue[0].number', context), key in keys, /^[k-m\d_é]+(!)$/.exec(key)[1], v8.deserialize(v8.serialize(new Map([[round, table]]))));
      await new Promise(setImmediate);
      globalThis.gc();
    }
    console.log(references.filter((each) => each.deref()).length);
  },

  // Only Node's native code holds these probes. The output is as traced_heap.mjs describes.
  async handles() {
    let count = 0;
    class Probe {
      number = ++count;
    }
    const lines = [];
    const tick = () => new Probe().number;
    const wait = (probe, done) => fs.stat(__filename, () => done(probe.number));
    const start = (done) => void wait(new Probe(), done);
    await Promise.all(Array.from({ length: 600 }, () => new Promise((resolve) => start((number) => {
      lines.push([number, tick(), 'request'].join());
      resolve();
    }))));
    tick();
    console.log(lines.join('\n'));
  },

  // Several of the collector's threads move these at once.
  survivors() {
    const kept = Array.from({ length: 100_000 }, (_, number) => ({ number }));
    globalThis.gc({ type: 'minor' });
    globalThis.gc();
    console.log(kept.reduce((sum, { number }) => sum + number, 0));
  },

  crash() {
    churn();
    process.kill(process.pid, 'SIGSEGV');
  },

  exit() {
    class Kept {}
    globalThis.kept = [new Kept(), new Kept()];
    churn();
    globalThis.kept.pop();
    if (process.argv[3] === 'early') process.exit(0);
  },

  outlast() {
    while (performance.now() < 1500) churn();
    globalThis.gc();
    console.log('unharmed');
  },

  optimise() {
    v8.setFlagsFromString('--turbofan');
    console.log(churn(200_000).next !== null);
  },

  async switchStacks() {
    console.log(await WebAssembly.promising(webAssemblyLoad())(0));
  },
};

(async () => {
  for (const name of process.argv[2].split(',')) await cases[name]();
})();
