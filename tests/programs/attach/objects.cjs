// Allocates as many bytes of Left as of Right, in code that V8 has optimised to allocate both at once. It keeps 5,000
// Sessions. With "idle" it only waits, and with "blocked" it waits in read() for a line before it starts.
const fs = require('node:fs');

class Left {
  constructor(n) { this.a = n; this.b = n; }
}
class Right {
  constructor(n) { this.a = n; this.b = n; }
}
class Session {
  constructor(id) { this.id = id; }
}

globalThis.sessions = Array.from({ length: 5000 }, (_, id) => new Session(id));
const ring = new Array(64).fill(null);

function makePair(i) {
  const left = new Left(i);
  const right = new Right(i);
  ring[i & 31] = left;
  ring[32 + (i & 31)] = right;
}

function makePairs(turn) {
  for (let i = 0; i < 100_000; i++) makePair(i);
  if (turn === 200) console.log('ready');
  setImmediate(makePairs, turn + 1);
}

if (process.argv[2] === 'idle') {
  setTimeout(function waitLong() {}, 1e9);
  console.log('ready');
} else {
  if (process.argv[2] === 'blocked') {
    fs.writeSync(1, 'blocked\n');
    fs.readSync(0, Buffer.alloc(100));
  }
  makePairs(0);
}
