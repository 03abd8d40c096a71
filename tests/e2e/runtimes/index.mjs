// The runtimes that the known_*.test.mjs files run on. Each other file of this folder exports one runtime's versions.
// A version has a `label`, what it has `needed`, and a member for each program below. That member is null where the
// README says "no". Otherwise it has a `command` function and the traits that are listed here, or is a list of such
// variants, each with a `label` of its own.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { testWith } from '../harness.mjs';

const PROGRAMS = [
  'split', // runtime, names, file: as a recording gives them; source; leastShare; hotLine: a text on it, or null; expectedWarnings.
  'depths',
  'objects', // command(mode); smallSize; survived: the least and most collections of a Medium; promotes; pairs.
  'knownHeap', // hasEphemerons; referenceSize.
  'dropped', // waiting: the type and count of the objects that wait for finalizers, and whether the text lists them.
  'calls', // threads: whether the program has any; isEmulated; source, declaration: the file of `thrower`, and a text on its line.
  'stress', // snapshotRuns: fewer, where snapshots are slow.
  'suddenEnd', // For the soak test and the sanitizers. tracesHeap: whether to try --exact-lifetimes; runsUnderAsan; asanOptions.
  'workloads', // Real programs. Each has workload() in place of a command, contentOf(output) and hasSymbols.
];

/** The versions of each runtime, by the name of its file. */
export const runtimes = {};
for (const file of fs.readdirSync(import.meta.dirname).filter((each) => each !== 'index.mjs')) {
  const versions = [(await import(`./${file}`)).default].flat();
  for (const version of versions) assert.deepEqual(PROGRAMS.filter((name) => version[name] === undefined), [], `the programs that ${version.label} leaves open`);
  runtimes[path.basename(file, '.mjs')] = versions;
}

export const variantsOf = (version, program) => [version[program] ?? []].flat();

/** Declares a test for each runtime that has `program`. The body gets the program's command and traits, and the version. */
export function testEachRuntime(program, name, body) {
  assert.ok(PROGRAMS.includes(program), program);
  for (const version of Object.values(runtimes).flat()) {
    for (const variant of variantsOf(version, program)) {
      testWith(version.needed, version.label, `${name}, on ${version.label}${variant.label ? ` with ${variant.label}` : ''}`, (context) => body({ ...variant, version }, context));
    }
  }
}
