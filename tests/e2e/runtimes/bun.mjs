import { bun, quietly } from '../../deno_and_bun/releases.mjs';
import { program } from '../harness.mjs';

const run = (name) => [...quietly(), bun.path, program(name)];

export default {
  label: bun.label,
  needed: bun.path,
  split: {
    command: () => run('split.cjs'),
    runtime: 'bun',
    names: ['sixty#D8LntK', 'thirty#AxJWM3', 'ten#Awqp0K'], // Each ends in a hash of the function's text.
    file: '',
    hotLine: null,
    expectedWarnings: ['Bun names only the functions that it has compiled, and reports no lines, inlined functions, collections or deopts'],
  },
  depths: null, // Bun inlines the functions that the check looks for.
  objects: null,
  knownHeap: null,
  dropped: null,
  calls: null,
  stress: null, // Its checks need allocations and snapshots. bun.test.mjs runs that program.
  suddenEnd: { command: () => run('sudden_end.cjs') },
  workloads: null,
};
