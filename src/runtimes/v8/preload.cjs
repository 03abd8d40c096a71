// Node loads this through NODE_OPTIONS=--require, once in every process and worker.
'use strict';

// The program should not find us among its modules.
delete require.cache[__filename];

/** @returns {string} */
function threadName() {
  // Asking worker_threads would cost the main thread 10 ms. In a worker, chdir is a marked stub.
  return 'disabled' in process.chdir ? `worker ${require('worker_threads').threadId}` : 'main';
}

/** @param {string} script @returns {unknown} */
const evaluateApart = (script) => require('vm').runInNewContext(script, Object.create(null), `${__dirname}/planner.js`);

// A package manager only starts the program whose heap is wanted.
const launcher = /\/(npm|npx|yarn|yarnpkg|pnpm|pnpx|corepack)(-cli|-[\d.]+)?(\.[cm]?js)?$/.exec(process.argv[1] ?? '')?.[1];

// A start-up snapshot cannot hold an addon.
const buildsSnapshot = process.execArgv.some((flag) => /^--(build-snapshot|experimental-sea-config)/.test(flag));

if (process.env.JITSCOPE_SESSION && !buildsSnapshot) {
  try {
    /** @type {{ version: string, thread: string, launcher?: string, evaluateApart: typeof evaluateApart, atExit?: () => void }} */
    const settings = { version: process.versions.node, thread: threadName(), launcher, evaluateApart };
    process.dlopen({ exports: settings }, `${__dirname}/v8.node`);
    if (settings.atExit) process.on('exit', settings.atExit);
  } catch (error) {
    const reason = error instanceof Error ? error.message : String(error);
    try {
      require('fs').writeSync(2, `jitscope: cannot record process ${process.pid}: ${reason}\n`);
    } catch {
      // With no standard error there is nobody to tell, and the program must still run.
    }
  }
}
