// An HTTP server with a cache of recent answers and a table that fills once, and its client. With the argument
// `leak` it also keeps a record of each request.
'use strict';
const http = require('node:http');

class Answer { text = new Array(200).fill(0); }
class Route { steps = new Array(200).fill(0); }
class Audit { a = 1; b = 2; c = 3; d = 4; }

const cache = new Map();
const routes = [];
const audits = [];
let served = 0;

function audit() {
  for (let i = 0; i < 20; i++) audits.push(new Audit());
}

function handle(request, response) {
  cache.set(++served, new Answer());
  cache.delete(served - 500);
  routes[served % 500] ??= new Route();
  if (process.argv[2] === 'leak') audit();
  if (served % 1500 === 0) globalThis.gc();
  response.end(JSON.stringify({ url: request.url }));
}

const server = http.createServer(handle).listen(0, '127.0.0.1', async () => {
  const options = { port: server.address().port, host: '127.0.0.1', agent: new http.Agent({ keepAlive: true }) };
  for (let i = 0; i < 6000; i++) await new Promise((done) => http.get({ ...options, path: `/${i}` }, (answer) => answer.resume().on('end', done)));
  options.agent.destroy();
  server.close();
});
