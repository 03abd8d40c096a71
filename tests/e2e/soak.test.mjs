// A few of the cases of scripts/soak.
import assert from 'node:assert/strict';
import { casesFor, runtimeNames } from '../soak/cases.mjs';
import { testsAll, testWith } from './harness.mjs';
import { runtimes } from './runtimes/index.mjs';

for (const runtime of runtimeNames) {
  testWith(runtimes[runtime][0].needed, runtime, `a program on ${runtime} that ends at any moment, in any mode, ends as it does unrecorded`, async () => {
    const runCase = casesFor(runtime);
    for (let seed = 0; seed < (testsAll ? 12 : 3); seed += 3) assert.deepEqual((await Promise.all([0, 1, 2].map((i) => runCase(seed + i)))).filter(Boolean), []);
  });
}
