import { cscWorkload } from '../../../bench/workloads.mjs';
import { dotnetProgram, dotnets } from '../dotnet.mjs';
import { program, scratch, testsAll } from '../harness.mjs';

export default dotnets.map(({ label, path: dotnet }) => {
  const running = (name) => (...args) => [dotnet, dotnetProgram(dotnet, `mono/${name}`), ...args];
  return {
    label,
    needed: dotnet,
    split: { command: running('Split'), runtime: 'dotnet', names: ['Split.Sixty', 'Split.Thirty', 'Split.Ten'], source: program('mono/Split.cs'), hotLine: 'hot in Sixty' },
    depths: { command: running('Depths') },
    objects: { command: running('Objects'), smallSize: 40 },
    knownHeap: { command: running('KnownHeap') },
    dropped: { command: running('Dropped'), waiting: ['Resource', 50, false] },
    calls: { command: running('Calls'), source: program('mono/Calls.cs') },
    stress: { command: running('Stress') },
    suddenEnd: { command: running('SuddenEnd') },
    // The runtime's own libraries come without symbols.
    workloads: testsAll ? [{ label: 'csc', workload: () => cscWorkload(dotnet, scratch()), hasSymbols: false }] : [],
  };
});
