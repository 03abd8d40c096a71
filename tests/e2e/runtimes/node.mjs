import { nodes, program } from '../harness.mjs';

export default nodes.map(({ label, path: node }) => ({
  label,
  needed: node,
  split: { command: () => [node, program('split.cjs')], runtime: 'node', source: program('split.cjs'), hotLine: 'sum, 33' },
  depths: { command: () => [node, program('depths.cjs')] },
  objects: {
    command: (mode) => [node, '--expose-gc', program(/leak|tight/.test(mode) ? 'leaky_server.cjs' : 'objects.cjs'), mode],
    smallSize: 40,
    pairs: ['Short', 'Medium'],
  },
  knownHeap: { command: () => [node, program('known_heap.cjs')] },
  dropped: { command: () => [node, '--expose-gc', '--no-concurrent-recompilation', program('dropped.cjs')] },
  calls: { command: () => [node, program('calls/threads.cjs')], source: program('calls/known.mjs'), declaration: 'function thrower' },
  stress: { command: () => [node, '--expose-gc', program('stress.cjs')], snapshotRuns: 1 },
  suddenEnd: { command: () => [node, program('sudden_end.cjs')] },
  workloads: null, // tsc.test.mjs checks more than the others get.
}));
