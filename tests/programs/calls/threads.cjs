const { Worker, isMainThread } = require('node:worker_threads');

const inThread = (i) => i;

if (isMainThread) {
  for (let i = 0; i < 3; i++) new Worker(__filename);
  import('./known.mjs').then(({ run }) => run()).then(console.log);
} else {
  for (let i = 0; i < 100_000; i++) inThread(i);
}
