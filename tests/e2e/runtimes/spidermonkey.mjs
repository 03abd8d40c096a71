import fs from 'node:fs';
import path from 'node:path';
import { gjsWorkload } from '../../../bench/workloads.mjs';
import { host, program, scratch, testWith, testsAll, tools } from '../harness.mjs';

const existing = (file) => (fs.existsSync(file) ? file : undefined);

/** Each version's gjs, and our own host of it. The later ones are from other Debian releases. */
export const engines = (testsAll ? [102, 128, 140] : [102, 140]).map((major) => ({
  major,
  label: `gjs with SpiderMonkey ${major}`,
  gjs: existing(major === 102 ? '/usr/bin/gjs' : path.join(tools, `debian/mozjs${major}/launch/gjs`)),
  host: existing(host(major === 102 ? 'mozjs_host' : `mozjs_host_${major}`)),
}));

/** Declares a test for each version. The body gets its element of `engines`, and the test's context. */
export function testEachGjs(name, body) {
  for (const engine of engines) testWith(engine.gjs && engine.host, engine.label, `${name}, on ${engine.label}`, (context) => body(engine, context));
}

export default engines.map(({ major, label, gjs, host: ownHost }) => {
  const script = (name, ...args) => [gjs, '-m', program(`gjs/${name}.js`), ...args];
  return {
    label,
    needed: gjs && ownHost,
    split: { command: () => script('split'), runtime: 'spidermonkey', source: program('gjs/split.js'), leastShare: 0.8, hotLine: major > 102 ? 'sum, 33' : null },
    depths: { command: () => [gjs, program('depths.cjs')] },
    // Each of its major collections starts with a minor one.
    objects: { command: (mode) => script('objects', mode), smallSize: 56, survived: [10, 12] },
    knownHeap: { command: () => script('known_heap') },
    // Later versions of gjs run their finalizers before the snapshot.
    dropped: { command: () => script('dropped', path.join(scratch(), 'counts')), waiting: major === 102 ? ['Due', 20] : null },
    calls: { command: () => script('calls'), source: program('calls/known.mjs'), declaration: 'function thrower', threads: false },
    suddenEnd: { command: () => [gjs, program('gjs/sudden_end.js')] },
    // gjs has no threads.
    stress: { command: () => [ownHost, program('gjs/stress.js'), program('gjs/stress.js')] },
    workloads: (testsAll ? ['records', 'checksums'] : ['records']).map((name) => ({ label: name, workload: () => gjsWorkload(gjs, name), hasSymbols: false })),
  };
});
