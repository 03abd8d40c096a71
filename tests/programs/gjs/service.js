// For gjs. It prints "ready" when its code is hot, keeps 5,000 Sessions, and ends when its input does.
//
//   busy:   splits its time 60/30/10 in one endless loop
//   served: the same, in short batches from the main loop
//   load:   allocates from the main loop, and answers each line of input with "alive" and its count of rounds
import GLib from 'gi://GLib';

function sixty(x) {
  for (let i = 0; i < 600; i++) x = Math.imul(x, 1103515245) + 12345 | 0;
  return x;
}
function thirty(x) {
  for (let i = 0; i < 300; i++) x = Math.imul(x, 1103515245) + 12345 | 0;
  return x;
}
function ten(x) {
  for (let i = 0; i < 100; i++) x = Math.imul(x, 1103515245) + 12345 | 0;
  return x;
}

class Session {
  constructor(id) { this.id = id; }
}
class Item {
  constructor(id) { this.parts = [id]; }
}

globalThis.sessions = Array.from({ length: 5000 }, (_, id) => new Session(id));
const kept = new Array(2000).fill(null);
let sink = 1;
let rounds = 0;

function split() {
  for (let i = 0; i < 1000; i++) sink = ten(thirty(sixty(sink)));
}

function allocate() {
  let sum = 0;
  for (let i = 0; i < 2000; i++) sum += (kept[(rounds * 2000 + i) % kept.length] = new Item(i)).parts[0];
  if (sum !== 1999000) imports.system.exit(1);
  // This keeps the engine from starting an incremental collection, during which gjs drops callbacks.
  if (rounds % 50 === 0) imports.system.gc();
}

function round() {
  if (ARGV[0] === 'load') allocate();
  else split();
  if (++rounds === 200) print('ready');
  return GLib.SOURCE_CONTINUE;
}

while (ARGV[0] === 'busy') round();

const loop = new GLib.MainLoop(null, false);
const input = GLib.IOChannel.unix_new(0);
GLib.timeout_add(GLib.PRIORITY_DEFAULT, ARGV[0] === 'load' ? 1 : 0, round);
GLib.io_add_watch(input, GLib.PRIORITY_DEFAULT, GLib.IOCondition.IN | GLib.IOCondition.HUP, () => {
  if (input.read_line()[0] === GLib.IOStatus.NORMAL) print(`alive ${rounds}`);
  else loop.quit();
  return GLib.SOURCE_CONTINUE;
});
loop.run();
