// Compares a recording with what Dart's --verbose_gc has printed in the same run.
import assert from 'node:assert/strict';
import { assertAtLeast } from './harness.mjs';

const KINDS = { Scavenge: 'minor', Evacuate: 'minor', StartCMark: 'incremental', MarkSweep: 'major', MarkCompact: 'major' };

export function assertLoggedPauses(recording) {
  const logged = [...recording.stderr.matchAll(/^\[ main *, +(\w+)\( *([\w ]+)\),/gm)].map(([, kind, reason]) => `${KINDS[kind]} ${reason}`);
  assertAtLeast(logged.length, 10, 'logged pauses');
  assert.deepEqual(recording.json('gc').rows.map(({ kind, reason }) => `${kind} ${reason}`).sort(), logged.sort());
}
