// A worker, a cluster child, a shell's child and the thread pool each do work of their own.
'use strict';
const { execSync } = require('child_process');
const cluster = require('cluster');
const { pbkdf2 } = require('crypto');
const { Worker, isMainThread, workerData } = require('worker_threads');

function work(name) {
  (0, eval)(`(function ${name}() { let x = 0; for (let i = 0; i < 2e8; i++) x = (Math.imul(x, 7) ^ i) | 0; return x; })`)();
}

if (!isMainThread) {
  work(workerData);
} else if (cluster.isWorker) {
  work('inClusterChild');
  process.exit();
} else if (process.argv[2] === 'shell') {
  work('inShellChild');
} else {
  work('inMain');
  execSync(`"${process.execPath}" "${__filename}" shell`);
  cluster.fork();
  new Worker(__filename, { workerData: 'inFirstWorker' }).on('exit', () => {
    new Worker(__filename, { workerData: 'inLaterWorker', env: { ...process.env } });
    pbkdf2('secret', 'salt', 500000, 64, 'sha512', () => {});
  });
}
