// Objects whose lifetimes are known, for Node and for gjs. It prints the lines that traced_heap.mjs describes.
//
// An interpreter's register keeps its last value until the function returns. So only short functions touch a probe.
const STEPS = 3000;
const HELD = 200;

let count = 0;

class Probe {
  constructor() {
    this.number = ++count;
    this.other = null;
  }
}

let seed = 1;
function random(limit) {
  seed = (seed * 75 + 74) % 65537;
  return seed % limit;
}

const sharedMap = new Map();
const sharedWeakMap = new WeakMap();
const sharedKey = {};

function* holding(probe) {
  yield;
  return probe.number;
}

async function awaiting(probe, promise) {
  await promise;
  return probe.number;
}

function longArray(probe) {
  const array = new Array(300).fill(0);
  array[1] = probe;
  array.shift();
  return array;
}

// Each way puts a probe into a box, and has a way to make it unreachable while the box lives on.
const ways = {
  field: [(box, probe) => { box.it = probe; }, (box) => { box.it = null; }],
  deleted: [(box, probe) => { box.it = { probe, last: 1 }; }, (box) => { delete box.it.probe; }],
  chain: [(box, probe) => { box.it = { next: { next: { probe } } }; }, (box) => { box.it.next = 0; }],
  element: [(box, probe) => { box.it = [1, probe, 2]; }, (box) => { box.it[1] = 0; }],
  popped: [(box, probe) => { box.it = []; box.it.push(probe); }, (box) => { box.it.pop(); }],
  shifted: [(box, probe) => { box.it = longArray(probe); }, (box) => { box.it.shift(); }],
  truncated: [(box, probe) => { box.it = new Array(100).fill(probe, 90); }, (box) => { box.it.length = 2; }],
  closure: [(box, probe) => { box.it = () => probe; }, (box) => { box.it = null; }],
  captured: [(box, probe) => { box.it = (value) => { const old = probe; probe = value; return old === value; }; }, (box) => { box.it(null); }],
  cycle: [(box, probe) => { box.it = probe.other = { probe }; }, (box) => { box.it = null; }],
  mapValue: [(box, probe) => { sharedMap.set(box, probe); }, (box) => { sharedMap.delete(box); }],
  mapKey: [(box, probe) => { box.it = new Map([[probe, 1]]); }, (box) => { box.it.clear(); }],
  weakMapKey: [(box, probe) => { box.it = probe; sharedWeakMap.set(probe, { probe }); }, (box) => { box.it = null; }],
  weakMapValue: [(box, probe) => { sharedWeakMap.set(box.it = {}, probe); }, (box) => { box.it = null; }],
  weakMapEntry: [(box, probe) => { sharedWeakMap.set(box, probe); }, (box) => { sharedWeakMap.delete(box); }],
  weakMapTable: [(box, probe) => { box.it = new WeakMap([[sharedKey, probe]]); }, (box) => { box.it = null; }],
  promise: [(box, probe) => { box.it = Promise.resolve(probe); }, (box) => { box.it = null; }],
  reaction: [(box, probe) => { box.it = new Promise(() => {}); box.it.then(() => probe); }, (box) => { box.it = null; }],
  // It runs to its end in the driver's next wait.
  awaited: [(box, probe) => { awaiting(probe, new Promise((resolve) => { box.it = resolve; })); }, (box) => { box.it(); box.it = null; }],
  generator: [(box, probe) => { box.it = holding(probe); box.it.next(); }, (box) => { box.it = null; }],
};
const names = Object.keys(ways);

const boxes = [];
const lines = [];

function hold(index) {
  const way = names[random(names.length)];
  boxes[index] = { it: null, way, number: count + 1 };
  ways[way][0](boxes[index], new Probe());
}

function drop(index) {
  const box = boxes[index];
  ways[box.way][1](box);
  lines.push([box.number, count, box.way].join());
}

function local() {
  const probe = new Probe();
  tick();
  lines.push([probe.number, count, 'local'].join());
}

function tick() {
  lines.push([new Probe().number, count, 'temporary'].join());
}

// Enough for the young generation to be collected many times.
function litter() {
  return new Array(1000).fill(0).length;
}

async function main() {
  for (let index = 0; index < HELD; ++index) hold(index);
  for (let step = 1; step <= STEPS; ++step) {
    const index = random(HELD);
    drop(index);
    await null;
    tick();
    hold(index);
    if (step % 10 === 0) local();
    litter();
    if (step % 1000 === 0) globalThis.gc?.();
  }
  hold(0);
  (globalThis.print ?? console.log)(lines.join('\n'));
}

main();
