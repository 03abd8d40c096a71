// Objects that gjs itself holds, and whose lifetimes are known. It prints the lines that traced_heap.mjs describes.
const { Gio, GLib, GObject } = imports.gi;

let count = 0;

class Probe {
  constructor() {
    this.number = ++count;
  }
}

const action = new Gio.SimpleAction({ name: 'action' });
const store = new Gio.ListStore();
const keeping = (probe) => () => probe !== null;

// Each way has a step that gives a probe to gjs, and a step that takes the first one's result and drops the probe.
const ways = {
  signal: [(probe) => action.connect('activate', keeping(probe)), (id) => action.disconnect(id)],
  timeout: [(probe) => GLib.timeout_add_seconds(GLib.PRIORITY_DEFAULT, 1000, keeping(probe)), (id) => GLib.source_remove(id)],
  // Only the GObject's count of references keeps its wrapper.
  wrapper: [(probe) => store.append(Object.assign(new GObject.Object(), { probe })), () => store.remove(0)],
  // The target of a WeakRef lives until the job ends, so this changes an object that the program had dropped.
  weakRef: [(probe) => new WeakRef({ probe }), (reference) => { reference.deref().probe = null; }],
};

const give = (way) => ways[way][0](new Probe());
const take = (way, given) => { ways[way][1](given); };
const tick = () => { new Probe(); };

const lines = [];
for (let round = 1; round <= 300; ++round) {
  for (const way of Object.keys(ways)) {
    const given = give(way);
    const number = count;
    tick();
    if (round % 100 === 0) imports.system.gc();
    tick();
    take(way, given);
    lines.push([number, count, way].join());
    tick();
  }
}
print(lines.join('\n'));
