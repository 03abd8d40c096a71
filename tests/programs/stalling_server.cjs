// An HTTP server on loopback, whose requests are quick except for /report. It prints its pid and its port, and ends with
// its input.
'use strict';
const http = require('node:http');
const { burn } = require('./burn.cjs');

function render() {
  let sum = 0;
  for (let i = 0; i < 1e5; i++) sum += Math.sqrt(i);
  return String(sum);
}

function buildReport() {
  return String(burn(200, render));
}

const server = http.createServer((request, response) => response.end(request.url === '/report' ? buildReport() : render()));
server.listen(0, '127.0.0.1', () => console.log(`${process.pid}\n${server.address().port}`));
process.stdin.resume().on('end', () => process.exit());
