import { mcsWorkload } from '../../../bench/workloads.mjs';
import { assembly, disassembled, monos, onPath, program, scratch, testsAll } from '../harness.mjs';

export default monos.map(({ label, path: mono }) => ({
  label,
  needed: mono && onPath('mcs') && onPath('monodis'),
  split: { command: () => [mono, assembly('Split')], runtime: 'mono', names: ['Split.Sixty', 'Split.Thirty', 'Split.Ten'], source: program('mono/Split.cs'), hotLine: 'hot in Sixty' },
  depths: { command: () => [mono, assembly('Depths')] },
  objects: { command: (mode) => [mono, assembly('Objects'), mode], smallSize: 40 },
  knownHeap: { command: () => [mono, assembly('KnownHeap')] },
  dropped: { command: () => [mono, assembly('Dropped')], waiting: ['Resource', 50] },
  calls: { command: () => [mono, assembly('Calls')], source: program('mono/Calls.cs') },
  stress: { command: () => [mono, assembly('Stress')] },
  suddenEnd: ['hybrid', 'preemptive'].map((kind) => ({ label: `${kind} suspension`, command: () => ['env', `MONO_THREADS_SUSPEND=${kind}`, mono, assembly('SuddenEnd')], tracesHeap: true })),
  workloads: testsAll ? [{ label: 'mcs', workload: () => mcsWorkload(mono, scratch()), contentOf: disassembled }] : [],
}));
