import { javacWorkload } from '../../../bench/workloads.mjs';
import { javaClass, javas, program, scratch, testsAll } from '../harness.mjs';

export default javas.map(({ label, path: java }) => {
  const withCollectors = (others, name, traits) =>
    ['G1', ...(testsAll ? others : [])].map((collector) => ({ label: collector, command: (...args) => [java, `-XX:+Use${collector}GC`, ...javaClass(name), ...args], ...traits }));
  return {
    label,
    needed: java,
    // A class file names its source without a folder.
    split: { command: () => [java, ...javaClass('Split')], runtime: 'java', names: ['Split.sixty', 'Split.thirty', 'Split.ten'], source: program('java/Split.java'), file: 'Split.java', leastShare: 0.75, hotLine: 'hot in sixty' },
    depths: { command: () => [java, ...javaClass('Depths')] },
    objects: withCollectors(['Parallel', 'Serial'], 'Objects', { smallSize: 40 }),
    // A WeakHashMap holds its values, whether or not their keys are alive.
    knownHeap: withCollectors(['Z', 'Shenandoah'], 'KnownHeap', { hasEphemerons: false, referenceSize: 4 }),
    // Without the second option, a full collection may leave some garbage in place, and count it.
    dropped: { command: () => [java, '-XX:+UseSerialGC', '-XX:MarkSweepDeadRatio=0', ...javaClass('Dropped')] },
    calls: null,
    stress: { command: () => [java, ...javaClass('Stress')] },
    // ZGC needs the addresses that ASan takes.
    suddenEnd: ['G1', 'Parallel', 'Serial', 'Z'].map((collector) => ({ label: collector, command: () => [java, `-XX:+Use${collector}GC`, '-Xmx256m', ...javaClass('SuddenEnd')], runsUnderAsan: collector !== 'Z' })),
    workloads: testsAll ? [{ label: 'javac', workload: () => javacWorkload(java, scratch()) }] : [],
  };
});
