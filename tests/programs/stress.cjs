// Threads that allocate hard, throw, deoptimize and come and go. Prints a checksum.
'use strict';
const { Worker, isMainThread, parentPort } = require('worker_threads');

function churn() {
  const kept = new Map();
  let sum = 0;
  for (let i = 0; i < 150000; i++) {
    kept.set(i % 5000, { [`k${i % 7}`]: `${i}`.repeat(3), value: i % 1000 === 0 ? 0.5 : i });
    try {
      if (i % 100 === 0) throw new Error(`${i}`);
    } catch (error) {
      sum += error.message.length;
    }
    if (i % 2000 === 0) sum += new Function('x', `return x + ${i}`)(1);
    sum += /(\d)\1/.test(`${i}`) + (kept.get((i * 7) % 5000)?.value ?? 0);
  }
  return sum;
}

const inWorker = () => new Promise((resolve) => new Worker(__filename).on('message', resolve));
if (isMainThread) {
  Promise.all([1, 2, 3].map(async () => (await inWorker()) + (await inWorker()))).then((sums) => console.log(sums.join(), churn()));
} else {
  parentPort.postMessage(churn());
}
