// Ends after a given time, while its threads are busy: sudden_end.cjs return|exit|throw MILLISECONDS
'use strict';
const { execFileSync } = require('child_process');
const { Worker, isMainThread, workerData } = require('worker_threads');

const kept = [];
function churn(until) {
  for (let i = 0; Date.now() < until; i++) {
    kept[i % 2000] = { text: `${i}`.repeat(9), made: i % 500 === 0 ? new Function(`return ${i}`)() : [i] };
  }
}

if (isMainThread) {
  const [ending, milliseconds] = process.argv.slice(2);
  const start = (lifetime) => new Worker(__filename, { workerData: lifetime });
  start(5).unref();
  start(1e6).unref();
  const terminated = start(1e6);
  terminated.unref();
  setTimeout(() => terminated.terminate(), milliseconds / 2).unref();
  execFileSync('true');
  const end = Date.now() + Number(milliseconds);
  (function step() {
    churn(Math.min(end, Date.now() + 10));
    if (Date.now() < end) return setImmediate(step);
    console.log('ending');
    if (ending === 'exit') process.exit(3);
    if (ending === 'throw') throw new Error('the end');
  })();
} else {
  churn(Date.now() + workerData);
}
