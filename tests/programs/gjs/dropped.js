// Builds one holder of each class, and prints its pid. After a line of input it drops them one by one, and prints
// the bytes that SpiderMonkey then no longer counts. Its argument is a file to use for those counts.
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import System from 'system';

const many = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const payload = () => new Array(20_000).fill(0.5);
const textOf = (size, pattern) => many(size / 100, () => pattern.padEnd(100)).join('');

// These outlive the holders.
const kept = { keys: many(50, () => ({})), table: new WeakMap(), registry: new FinalizationRegistry(() => {}), weak: [], data: payload() };
kept.buffer = new ArrayBuffer(8 << 20);

const holders = [
  class Plain { tree = many(200, () => ({ own: many(1000, (i) => ({ i, j: i })), shared: kept.data })); },
  class StringKeys { byKey = Object.fromEntries(many(2000, (i) => [textOf(4000, `k${i}-`), i])); },
  class Collections { all = [new Map(many(100_000, (i) => [i, i])), new Set(many(100_000, (i) => i))]; },
  class Slices { parts = many(16, (i) => textOf(524_000, `s${i}-`).slice(0, 100)); },
  class BackingStores { stores = [new Uint8Array(3 << 20), new Float64Array(1 << 19).subarray(0, 1), new ArrayBuffer(1 << 20), new Uint8Array(kept.buffer)]; },
  class WeakKeys {
    keys = many(50, () => ({}));
    constructor() { for (const key of this.keys) kept.table.set(key, { key, data: payload() }); }
  },
  class WeakTable { table = new WeakMap(kept.keys.map((key) => [key, { key, data: payload() }])); },
  class WeakTargets {
    targets = many(50, payload);
    constructor() { kept.weak.push(new WeakSet(this.targets), this.targets.slice(0, 10).map((target) => new WeakRef(target))); }
  },
  class Finalizable {
    targets = many(50, payload);
    constructor() { for (const target of this.targets) kept.registry.register(target, 0, target); }
  },
  class Registry {
    registry = new FinalizationRegistry(() => {});
    constructor() { for (const key of kept.keys) this.registry.register(key, payload()); }
  },
  class Hot {
    own = many(50, payload);
    constructor() {
      const data = many(50, payload);
      let sum = 0;
      this.run = (i) => (sum += data[i % 50][0]);
    }
  },
];

const live = new Map(holders.map((Holder) => [Holder.name, new Holder()]));
(function heat() {
  const { run } = live.get('Hot');
  for (let i = 0; i < 3e6; i++) run(i);
})();

// gjs 1.74 never runs the callback of a registry.
class Due {}
many(20, () => kept.registry.register({}, new Due()));
System.gc();

async function settledBytes() {
  for (let i = 0; i < 3; i++) {
    await new Promise((resolve) => setTimeout(resolve));
    System.gc();
  }
  const [file] = System.programArgs;
  GLib.unlink(file);
  System.dumpMemoryInfo(file);
  const text = new TextDecoder().decode(GLib.file_get_contents(file)[1]);
  const { gcBytes, mallocBytes } = JSON.parse(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1));
  return gcBytes + mallocBytes;
}

async function dropAll() {
  const freed = {};
  let before = await settledBytes();
  for (const name of live.keys()) {
    live.delete(name);
    const after = await settledBytes();
    freed[name] = before - after;
    before = after;
  }
  print(JSON.stringify(freed));
}

globalThis.kept = kept;
const loop = new GLib.MainLoop(null, false);
const input = new Gio.DataInputStream({ base_stream: new Gio.UnixInputStream({ fd: 0 }) });
input.read_line_async(0, null, () => dropAll().finally(() => loop.quit()));
setTimeout(() => print(new Gio.Credentials().get_unix_pid()));
loop.run();
