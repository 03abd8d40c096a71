// Holds its secrets in the largest objects of two heaps, so that a page keeps them. It adds more for each line that it
// reads. Markers start with $SECRET, so this file has none.
'use strict';
const { Worker, isMainThread, parentPort } = require('node:worker_threads');

const secret = (place) => [process.env.SECRET, place].join('');
const flat = (text) => Buffer.from(text.padEnd(2e5)).toString();

class Load { cells = new Array(5e4).fill(0); }

function hold(lead) {
  const shared = new Load();
  (globalThis.kept ??= []).push({
    content: flat(secret(`${lead}string`)),
    keyed: { [secret(`${lead}key`)]: new Load() },
    // This key is on no shortest path, so only the retainers and references have it.
    shared,
    far: [[{ [secret(`${lead}retainer`)]: shared }]],
    map: new Map([[flat(secret(`${lead}map`)), 1]]),
    numbered: { [Number(process.env.SECRET_NUMBER)]: new Load() },
    pattern: Object.assign(new RegExp(secret(`${lead}regexp`)), { load: new Load() }),
  });
}

if (isMainThread) {
  hold('first');
  new Worker(__filename).once('message', () => console.log(process.pid));
  require('node:readline').createInterface({ input: process.stdin }).on('close', () => process.exit()).on('line', () => {
    hold('later');
    console.log('done');
  });
} else {
  hold('worker');
  parentPort.postMessage('ready');
  setInterval(() => {}, 1000);
}
