// Builds one holder of each class, and prints its pid. After a line of input it drops them one by one, and prints
// the bytes that V8 then no longer counts. Run it with --expose-gc.
'use strict';
const v8 = require('node:v8');
const vm = require('node:vm');
const zlib = require('node:zlib');

const many = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const payload = () => new Array(20_000).fill(0.5);
const textOf = (size, pattern) => Buffer.alloc(size, pattern).toString('latin1');

// These outlive the holders.
const kept = { keys: many(50, () => ({})), table: new WeakMap(), registry: new FinalizationRegistry(() => {}), weak: [], data: payload() };
kept.buffer = new ArrayBuffer(8 << 20);

const holders = [
  class Plain { tree = many(200, () => ({ own: many(500, (i) => ({ i, j: i })), shared: kept.data })); },
  class StringKeys { byKey = Object.fromEntries(many(2000, (i) => [textOf(4000, `k${i}-`), i])); },
  class ExternalStrings { texts = many(8, (i) => textOf(4 << 20, `e${i}-`)); },
  class Slices { parts = many(16, (i) => textOf(500_000, `s${i}-`).slice(0, 100)); },
  class BackingStores { stores = [Buffer.alloc(3 << 20), new Float64Array(1 << 19).subarray(0, 1), new ArrayBuffer(1 << 20), new Uint8Array(kept.buffer)]; },
  class WeakKeys {
    keys = many(50, () => ({}));
    constructor() { for (const key of this.keys) kept.table.set(key, { key, data: payload() }); }
  },
  class WeakTable { table = new WeakMap(kept.keys.map((key) => [key, { key, data: payload() }])); },
  class WeakTargets {
    targets = many(50, payload);
    constructor() { kept.weak.push(new WeakSet(this.targets), this.targets.map((target) => new WeakRef(target))); }
  },
  class Finalizable {
    targets = many(50, payload);
    constructor() { for (const target of this.targets) kept.registry.register(target, 0, target); }
  },
  class Registry {
    registry = new FinalizationRegistry(() => {});
    constructor() { for (const key of kept.keys) this.registry.register(key, payload()); }
  },
  class Wrappers { streams = many(50, () => Object.assign(zlib.createInflate({ chunkSize: 64 }), { data: payload() })); },
  class Sandbox { context = vm.createContext({ data: many(50, payload) }); },
  class Script { run = vm.compileFunction('let sum = 0; return (i) => (sum += data[i % 50][0]);', ['data'])(many(50, payload)); },
];

const live = new Map(holders.map((Holder) => [Holder.name, new Holder()]));
// Optimized code has the objects that it uses built in.
(function heat() {
  const { run } = live.get('Script');
  for (let i = 0; i < 3e6; i++) run(i);
})();

async function settledBytes() {
  for (let i = 0; i < 3; i++) {
    await new Promise(setImmediate);
    global.gc();
  }
  const { used_heap_size: used, external_memory: external } = v8.getHeapStatistics();
  return used + external;
}

process.stdin.once('data', async () => {
  const freed = {};
  // The first collections also free code that no longer runs.
  for (let i = 0; i < 3; i++) await settledBytes();
  let before = await settledBytes();
  for (const name of live.keys()) {
    live.delete(name);
    const after = await settledBytes();
    freed[name] = before - after;
    before = after;
  }
  console.log(JSON.stringify(freed));
});
globalThis.kept = kept;
setImmediate(() => console.log(process.pid));
