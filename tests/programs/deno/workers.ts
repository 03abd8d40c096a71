// Runs two workers one after the other, and then one that is still busy when the program ends.
declare const self: { name: string; postMessage(message: unknown): void };

class InWorker {
  constructor(public round: number) {}
}

const kept: InWorker[] = [];

function inWorker(): number {
  let sum = 0;
  for (let i = 0; i < 1e8; i++) sum = (Math.imul(sum, 33) + i) | 0; // hot line
  return sum;
}

function fill() {
  for (let i = 0; i < 77_000; i++) kept.push(new InWorker(i));
}

function start(name: string): Promise<Worker> {
  const worker = new Worker(import.meta.url, { type: 'module', name });
  return new Promise((resolve) => (worker.onmessage = () => resolve(worker)));
}

if (self.name) {
  fill();
  self.postMessage(inWorker());
  if (self.name === 'busy') for (;;) inWorker();
} else {
  (await start('first')).terminate();
  (await start('second')).terminate();
  await start('busy');
  console.log(Deno.pid);
  await Deno.stdin.read(new Uint8Array(1));
  Deno.exit(0);
}
