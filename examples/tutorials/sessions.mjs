// The program of docs/tutorials/leak.md. It opens and closes 6,000 sessions, and leaks them on purpose.
import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';

const settings = new EventEmitter().setMaxListeners(0);

class Session {
  /** @param {number} id */
  constructor(id) {
    this.id = id;
    this.history = new Array(250).fill(0);
    settings.on('change', this.reset.bind(this));
  }

  reset() {
    this.history.fill(0);
  }

  close() {
    settings.off('change', this.reset.bind(this));
  }
}

/** @param {number} id */
function serveClient(id) {
  const session = new Session(id);
  const reply = JSON.stringify(session.history.map((value, index) => ({ index, value })));
  session.close();
  return reply.length;
}

let bytes = 0;
for (let id = 0; id < 6000; id++) {
  bytes += serveClient(id);
  if (id % 20 === 0) await sleep(10);
}
console.log(`sent ${bytes} bytes`);
