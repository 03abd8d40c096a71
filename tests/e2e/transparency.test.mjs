// Real tools must do under jitscope just what they do without it, and their time must be in the profile.
import assert from 'node:assert/strict';
import { setImmediate } from 'node:timers/promises';
import { cases } from '../transparency/cases.mjs';
import { assertSameOutcome, outcomeOf } from '../transparency/outcome.mjs';
import { testsAll, testWith } from './harness.mjs';

const LEAST_NAMED_SHARE = 0.95;
const MODES = [['--wall'], ['--async'], ['--calls'], ['--allocs'], ['--native-allocs'], ['--heap'], ['--sampler', 'timer']];

/** Makes `compute` run once, for whichever test asks first. */
function once(compute) {
  let value;
  return () => (value ??= compute());
}

/** Two runs would also be equal if the tool had not started at all. */
function assertDidItsJob(outcome, { status, files = [], ...streams }) {
  assert.equal(outcome.status, status, outcome.stdout + outcome.stderr);
  for (const [stream, pattern] of Object.entries(streams)) assert.match(outcome[stream], pattern);
  for (const name of files) assert.ok(outcome.files.get(`project/${name}`), `${name} was not written`);
}

/** And so they would if nothing had been recorded. */
function assertRecorded({ recording, notices }, runtime) {
  assert.ok(recording.json('info').processes.some((each) => each.runtime === runtime && each.samples > 0), `no ${runtime} process has samples\n${notices}`);
}

const seconds = (ns) => `${(ns / 1e9).toFixed(3)} s`;

for (const testCase of cases.filter(({ isLong }) => testsAll || !isLong)) {
  const { name, needed, runtime, expected } = testCase;
  const check = (claim, body) =>
    testWith(needed, `a tool of the case "${name}"`, `${name} ${claim}`, async (context) => {
      // The runs block, so without this no result would be printed until the last had ended.
      await setImmediate();
      body(context);
    });
  const unrecorded = once(() => {
    const outcome = outcomeOf(testCase);
    assertDidItsJob(outcome, expected);
    return outcome;
  });
  const byDefault = once(() => outcomeOf(testCase, []));
  const assertTransparent = (recorded) => {
    const reference = unrecorded();
    const outcome = recorded();
    assertSameOutcome(outcome, reference);
    assertRecorded(outcome, runtime);
  };

  if (testsAll) check('does the same in two unrecorded runs', () => assertSameOutcome(outcomeOf(testCase), unrecorded()));

  check('does the same in the default mode', () => assertTransparent(byDefault));

  check(`has ${100 * LEAST_NAMED_SHARE}% of its CPU time in named samples`, (context) => {
    const { recording, cpuNs, notices } = byDefault();
    const top = recording.top();
    const unknown = top.sum('self', (row) => row.kind === 'unknown' && !testCase.stripped?.test(row.file));
    const named = top.total - unknown;
    const figures = `${((100 * named) / cpuNs).toFixed(1)}%: ${seconds(named)} in named samples, of ${seconds(cpuNs)} of CPU time; ${seconds(unknown)} in samples without a name`;
    context.diagnostic(figures);
    assert.ok(named / cpuNs >= LEAST_NAMED_SHARE, `${figures}\n${notices}`);
  });

  const modes = runtime === 'mono' ? [...MODES, ['--exact-lifetimes=1000']] : MODES;
  for (const flags of [modes.flat(), ...(testsAll ? modes : [])]) {
    check(`does the same with ${flags.join(' ')}`, () => assertTransparent(() => outcomeOf(testCase, flags)));
  }
}
