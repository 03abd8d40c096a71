import { ddcWorkload } from '../../../bench/workloads.mjs';
import { compileDart, darts, program, scratch, testsAll } from '../harness.mjs';

export default darts.map(({ label, path: dart }) => {
  const fromSource = (name, ...args) => [dart, 'run', program(`dart/${name}.dart`), ...args];
  const fromKernel = (name) => [dart, compileDart('kernel', name, dart)];
  return {
    label,
    needed: dart,
    // The SDK's compiler can take as long as the program.
    split: { command: () => fromSource('split'), runtime: 'dart', source: program('dart/split.dart'), leastShare: 0.3, hotLine: 'hot in sixty' },
    depths: { command: () => fromKernel('depths') },
    // A program cannot force a collection, only provoke some. Full collections leave survivors in new space.
    // An object that is born during concurrent marking survives that collection, so its known life would be a race.
    objects: { command: (mode) => [dart, ...(mode === 'lives' ? ['--no-concurrent_mark'] : []), program('dart/objects.dart'), mode], smallSize: 48, survived: [3, 30], promotes: false },
    knownHeap: { command: () => fromSource('known_heap') },
    dropped: { command: () => fromSource('dropped'), waiting: ['Due', 20] },
    calls: { command: () => fromSource('calls'), source: program('dart/calls.dart') },
    stress: { command: () => fromKernel('stress') },
    suddenEnd: { command: () => fromKernel('sudden_end') },
    workloads: testsAll ? [{ label: 'dartdevc', workload: () => ddcWorkload(dart, scratch()) }] : [],
  };
});
