// Spends time in each kind of function and frame, and causes each kind of event.
import GLib from 'gi://GLib';
import System from 'system';
import { burn } from './burn.js';

function spin() {
  let sum = 1;
  for (let i = 0; i < 2e5; i++) sum = (Math.imul(sum, 33) + i) | 0;
  return sum;
}

class Größe { /* 🙂 */ measure() { return spin(); } }

function Old() {}
Old.prototype.method = function () {
  return spin();
};

function inner(x) {
  return Math.imul(Math.imul(Math.imul(x, x + 3), x + 5), x + 7) % 1009;
}

function outer() {
  let sum = 0;
  for (let i = 0; i < 1e3; i++) sum = inner(sum + i);
  return sum;
}

function add(a, b) {
  let sum;
  for (let i = 0; i < 1e4; i++) sum = a + b; // bails out here
  return sum;
}

function sleeps() {
  GLib.usleep(300_000);
}

burn(100, () => new Größe().measure());
burn(100, () => new Old().method());
burn(400, () => Array.from({ length: 100 }, outer));

burn(100, () => new Array(100).fill(1).map((x) => [x]));
burn(200, () => add(1, 2));
add('a', {});

const loop = new GLib.MainLoop(null, false);
let rounds = 0;
// It expects an argument that GLib does not pass.
GLib.idle_add(GLib.PRIORITY_DEFAULT, function onIdle(missing) {
  if (missing === undefined) spin();
  if (++rounds === 2000) loop.quit();
  return rounds < 2000;
});
loop.run();

sleeps();
System.gc();
System.gc();
print(rounds);
