import fs from 'node:fs';
import path from 'node:path';
import { gjsWorkload } from '../../../bench/workloads.mjs';
import { gjs, host, program, scratch, testsAll } from '../harness.mjs';

const script = (name, ...args) => [gjs, '-m', program(`gjs/${name}.js`), ...args];

export default {
  label: 'gjs',
  needed: gjs && fs.existsSync(host('mozjs_host')),
  split: { command: () => script('split'), runtime: 'spidermonkey', source: program('gjs/split.js'), leastShare: 0.8, hotLine: null },
  depths: { command: () => [gjs, program('depths.cjs')] },
  // Each of its major collections starts with a minor one.
  objects: { command: (mode) => script('objects', mode), smallSize: 56, survived: [10, 12] },
  knownHeap: { command: () => script('known_heap') },
  dropped: { command: () => script('dropped', path.join(scratch(), 'counts')), waiting: ['Due', 20] },
  calls: { command: () => script('calls'), source: program('calls/known.mjs'), declaration: 'function thrower', threads: false },
  suddenEnd: { command: () => [gjs, program('gjs/sudden_end.js')] },
  // gjs has no threads.
  stress: { command: () => [host('mozjs_host'), program('gjs/stress.js'), program('gjs/stress.js')] },
  workloads: (testsAll ? ['records', 'checksums'] : ['records']).map((name) => ({ label: name, workload: () => gjsWorkload(gjs, name), hasSymbols: false })),
};
