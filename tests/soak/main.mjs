// Runs the cases for a while, more at once than there are cores, so that threads are preempted at awkward places.
import os from 'node:os';
import { readCommandLine } from '../../bench/command_line.mjs';
import { casesFor, runtimeNames } from './cases.mjs';

const { counts, suites } = readCommandLine('soak', { counts: { seconds: 150, seed: Date.now() % 1e9 }, suites: runtimeNames });
for (const runtime of suites) {
  const runCase = casesFor(runtime);
  const end = Date.now() + 1000 * counts.seconds;
  let runs = 0;
  let faults = 0;
  const work = async () => {
    while (Date.now() < end) {
      const fault = await runCase(counts.seed + runs++);
      if (!fault) continue;
      console.log(fault);
      faults++;
      process.exitCode = 1;
    }
  };
  await Promise.all(Array.from({ length: 2 * os.availableParallelism() }, work));
  console.log(`${runtime}: ${faults} faults in ${runs} runs from seed ${counts.seed}`);
}
