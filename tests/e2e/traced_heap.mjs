// What exact lifetimes must pass on every runtime.
//
// A runtime's known-answer program makes objects of the class Probe, numbered from 1, and drops them in several ways.
// For each that it drops, it prints "NUMBER,COUNT,WAY": probe NUMBER became unreachable after probe COUNT was made, and
// before the next one. The engine may make objects of its own between two probes.
import assert from 'node:assert/strict';
import { assertAtLeast, record } from './harness.mjs';

export const objectsOf = (recording, type) => recording.json('lifetimes', '--objects', '--type', `^${type}$`).rows;

/** Records a whole and consistent trace, which is checked against full marks. */
export function verified(command, { flags = [], ...options } = {}) {
  const recording = record(command, { flags: ['--verify-lifetimes', ...flags], ...options });
  const { verification, complete, first_inconsistencies } = recording.json('lifetimes', '--limit', '1');
  assert.deepEqual([complete, first_inconsistencies, verification.early], [true, [], 0], recording.stderr);
  assertAtLeast(1 - verification.late / verification.checked, 0.999, 'the share that agrees with full marks');
  return Object.assign(recording, { verification });
}

/** For each probe that was dropped: its way, its death, and the first and last clock that would be right. */
function drops(recording) {
  const probes = objectsOf(recording, 'Probe');
  return recording.stdout.trim().split('\n').map((line) => {
    const [number, count, way] = line.split(',');
    return { way, died: probes[number - 1].died ?? Infinity, first: probes[count - 1].born, last: probes[count].born - 1 };
  });
}

/** No probe dies early, and 99% of each way die on time. Returns the ways. */
export function assertKnownLifetimes(command) {
  const ways = Map.groupBy(drops(verified(command)), ({ way }) => way);
  for (const [way, all] of ways) {
    assert.deepEqual(all.filter(({ died, first }) => died < first), [], way);
    assertAtLeast(all.filter(({ died, last }) => died <= last).length / all.length, 0.99, way);
  }
  return [...ways.keys()];
}

/** =EVERY keeps within the bound that it reports. */
export function assertBoundedLifetimes(command) {
  const recording = verified(command, { flags: ['--exact-lifetimes=50'] });
  const { precision, error_bound } = recording.json('lifetimes');
  assert.deepEqual([precision, error_bound], ['bounded', 50]);
  assert.match(recording.text('lifetimes'), /right to within 50 allocations/);
  const all = drops(recording);
  assert.deepEqual(all.filter(({ died, first }) => died < first - 50), []);
  assertAtLeast(all.filter(({ died, last }) => died <= last + 50).length / all.length, 0.99);
}
