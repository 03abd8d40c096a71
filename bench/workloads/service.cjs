// An HTTP service that builds a page of JSON for each request, and caches some. It prints its pid and its port.
'use strict';

const http = require('node:http');

const CACHED = 2000;
/** @type {Map<number, object>} */
const cache = new Map();
let requests = 0;

/** @param {number} id */
function loadOrder(id) {
  const lines = Array.from({ length: 20 }, (_, line) => ({ article: `article ${(id * 31 + line) % 977}`, count: 1 + (line % 4), cents: (id * line) % 9900 }));
  return { id, lines: lines.sort((a, b) => a.cents - b.cents), cents: lines.reduce((sum, { count, cents }) => sum + count * cents, 0) };
}

const server = http.createServer((request, response) => {
  const id = (Math.imul(++requests, 0x9e3779b1) >>> 8) % (4 * CACHED);
  const order = cache.get(id) ?? loadOrder(id);
  cache.set(id, order);
  if (cache.size > CACHED) cache.delete(Number(cache.keys().next().value));
  response.setHeader('content-type', 'application/json');
  response.end(JSON.stringify({ path: request.url, order }));
});

server.listen(0, '127.0.0.1', () => console.log(process.pid, /** @type {import('node:net').AddressInfo} */ (server.address()).port));
process.stdin.on('end', () => process.exit()).resume();
