// Checks of programs whose answer is known, for the shared suite and for the tests of single runtimes.
import assert from 'node:assert/strict';
import { assertAtLeast, assertNear } from './harness.mjs';

export const sumOf = (rows, key) => rows.reduce((sum, row) => sum + row[key], 0);

export function assertEstimate(rows, key, truth, what) {
  assertAtLeast(sumOf(rows, 'samples'), 8000, `samples of ${what}`);
  assertNear(sumOf(rows, key) / truth, 1, 0.05, `${what} over the truth`);
}

export const countOf = (heap, type, ...flags) => heap.json('heap', ...flags).rows.find((row) => row.type === type)?.count ?? 0;
export const edgesOf = ({ path: steps }) => steps.map(({ edge }) => edge);

export function assertKnownHeap(heap, { hasEphemerons = true, referenceSize = 8 } = {}) {
  const { rows } = heap.json('heap');
  const row = (type) => rows.find((each) => each.type === type);
  assert.deepEqual(['Session', 'Registry', 'Key', 'Value', 'Garbage'].map((type) => row(type)?.count), [1234, 1, 1, 1, undefined]);
  assertAtLeast(row('Registry').retained, row('Session').retained + 1234 * referenceSize);
  assertAtLeast(row('Key').retained, row('Key').self + (hasEphemerons ? row('Value').self : 0));

  const [sessions] = heap.json('heap', '--why', 'Session').rows;
  assertAtLeast(sessions.count, 1230);
  assert.ok(edgesOf(sessions).includes('forgotten'), edgesOf(sessions).join());
  const pathEnd = (type) => edgesOf(heap.json('heap', '--why', type).rows[0]).slice(-2);
  if (hasEphemerons) assert.deepEqual(pathEnd('Value'), ['theKey', '(value in a weak table)']);
  else assert.deepEqual(pathEnd('Key'), ['holder', 'theKey']);
  assertAtLeast(heap.json('heap', '--strings').strings.find(({ text }) => text.startsWith('one of many')).count, 1234);
}

// Without what only one language adds.
export const plain = (name) => name.replace(/^(Calls\.|get |new )|\.\.ctor$/g, '').replace('get_', '');

// By function, the calls from each of its callers; null where those differ between the programs.
const CALLS = {
  fib: { fib: 21890, null: 1 },
  catcher: { null: 100 },
  thrower: { catcher: 100, thrower: 500 },
  afterCatch: { catcher: 100 },
  numbers: { null: 10 },
  step: { numbers: 50 },
  consume: { null: 50 },
  waiter: { null: 2 },
  afterAwait: { waiter: 6 },
  rejecter: { waiter: 2 },
  afterRejection: { waiter: 2 },
  tiny: { hot: 3_000_000 },
  slowOnce: { null: 200 },
  Box: { 'Box.grow': 7, null: 7 },
  'Box.size': { 'Box.grow': 7 },
};

export function assertKnownCalls(recording, { threads = true, isEmulated = false } = {}) {
  assert.equal(recording.stdout, '3006916\n');
  assert.doesNotMatch(recording.stderr, /warning/);
  const report = recording.json('calls');
  const row = (name) => {
    const found = report.rows.filter((each) => plain(each.name) === name);
    assert.equal(found.length, 1, `rows for ${name}`);
    return found[0];
  };
  for (const [name, callers] of Object.entries(CALLS)) {
    const counts = {};
    for (const link of row(name).callers.filter(({ calls }) => calls > 0)) counts[plain(link.name) in callers ? plain(link.name) : null] = link.calls;
    assert.deepEqual(counts, callers, name);
  }
  assert.deepEqual([row('isEven').calls, row('isOdd').calls], [501, 500]);
  assert.deepEqual([report.unwound, report.unmatched, report.untimed, report.untraced], [0, 0, 0, []]);
  if (threads) assert.equal(row('inThread').calls, 300_000);

  // On a busy machine, an emulator takes as long as those waits to compile and run the function.
  if (!isEmulated) assert.ok(row('waiter').total_ns < 600e6, 'the time that two calls were suspended for is not theirs');
  assertAtLeast(row('slowOnce').longest_ns, 79e6);
  assert.ok(row('slowOnce').p90_ns < row('slowOnce').longest_ns / 10);
  assertAtLeast(report.cost_ns, 1);
  return row;
}
