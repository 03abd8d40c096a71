// What the tests of Dart's JIT and of its AOT runtimes share.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { assertAtLeast, fileWith } from './harness.mjs';

const KINDS = { Scavenge: 'minor', Evacuate: 'minor', StartCMark: 'incremental', MarkSweep: 'major', MarkCompact: 'major' };

/** A copy of a binary in which each `from`, in hexadecimal or as text, has become `to`. */
export function changedCopy(binary, changes, copy = fileWith('', 'dartvm')) {
  const bytes = fs.readFileSync(binary);
  for (const [from, to, encoding] of changes) {
    assert.notEqual(bytes.indexOf(from, 0, encoding), -1, from);
    for (let at; (at = bytes.indexOf(from, 0, encoding)) >= 0; ) bytes.write(to, at, encoding);
  }
  fs.writeFileSync(copy, bytes);
  fs.chmodSync(copy, 0o755);
  return copy;
}

/** Compares a recording with what --verbose_gc has printed in the same run. */
export function assertLoggedPauses(recording) {
  const logged = [...recording.stderr.matchAll(/^\[ main *, +(\w+)\( *([\w ]+)\),/gm)].map(([, kind, reason]) => `${KINDS[kind]} ${reason}`);
  assertAtLeast(logged.length, 10, 'logged pauses');
  assert.deepEqual(recording.json('gc').rows.map(({ kind, reason }) => `${kind} ${reason}`).sort(), logged.sort());
}
