// Measures each mode on each runtime's real workload, beside the runtime's own profiler, perf and the timer alone.
import { readCommandLine } from './command_line.mjs';
import { locate, printComparison, printMachine, ratios, scratchFolder } from './measure.mjs';
import { recorded, withTimerAlone, workload } from './product.mjs';
import { takeTurns } from './turns.mjs';
import { cscWorkload, ddcWorkload, gjsWorkload, javacWorkload, mcsWorkload, smallDdcWorkload } from './workloads.mjs';

// The path of libasyncProfiler.so, which no package has.
const asyncProfiler = process.env.ASYNC_PROFILER;

/**
 * `peers` are the flags, or the variables, that turn on the runtime's own profilers, and `modes` ours that only some workloads can have.
 * Whatever a command writes goes to its working folder, since several run at once.
 * @type {Record<string, { command: () => string[], peers: Record<string, string[]>, modes: string[] }>}
 */
const suites = {
  tsc: {
    command: () => [locate(paths.node), workload('tsc.cjs')],
    peers: {
      '--cpu-prof': ['--cpu-prof', '--cpu-prof-name=out.cpuprofile'],
      '--cpu-prof every 500 µs': ['--cpu-prof', '--cpu-prof-name=out.cpuprofile', '--cpu-prof-interval=500'],
      '--heap-prof': ['--heap-prof', '--heap-prof-name=out.heapprofile'],
    },
    modes: ['--calls', '--counts-only'],
  },
  'tsc-small': { command: () => [locate(paths.node), workload('small_tsc.cjs')], peers: {}, modes: ['--exact-lifetimes', '--exact-lifetimes=100'] },
  routes: { command: () => [locate(paths.node), workload('routes.mjs')], peers: {}, modes: ['--async'] },
  mcs: {
    command: () => mcsWorkload(locate(paths.mono), scratch).command.map((word) => word.replace(/^-out:.*/, '-out:stores.dll')),
    peers: { 'log:sample': ['--profile=log:sample=1000,output=-out.mlpd'], 'log:sample-real': ['--profile=log:sample-real=1000,output=-out.mlpd'] },
    modes: ['--calls', '--counts-only', '--exact-lifetimes'],
  },
  records: { command: () => gjsWorkload(locate(paths.gjs), 'records').command, peers: {}, modes: ['--calls', '--counts-only'] },
  transpile: { command: () => gjsWorkload(locate(paths.gjs), 'transpile').command, peers: {}, modes: ['--exact-lifetimes', '--exact-lifetimes=100'] },
  ddc: { command: () => ddcWorkload(locate(paths.dart), '.').command, peers: { '--profiler': ['--profiler'] }, modes: [] },
  'ddc-small': {
    command: () => smallDdcWorkload(locate(paths.dart), scratch).command.map((word) => word.replace(/.*small\.js$/, 'small.js')),
    peers: {},
    modes: ['--exact-lifetimes', '--exact-lifetimes=100'],
  },
  javac: {
    command: () => javacWorkload(locate(paths.java), scratch).command.map((word) => (word === scratch ? '.' : word)),
    peers: {
      'JFR every 10 ms': ['-Xlog:jfr+startup=off', '-XX:StartFlightRecording=filename=out.jfr,settings=profile'],
      ...(asyncProfiler && {
        'async-profiler': [`-agentpath:${asyncProfiler}=start,event=cpu,interval=1ms,collapsed,file=out.txt`],
        'async-profiler every 10 ms': [`-agentpath:${asyncProfiler}=start,event=cpu,interval=10ms,collapsed,file=out.txt`],
      }),
    },
    modes: ['--hz=100'],
  },
  csc: {
    command: () => cscWorkload(locate(paths.dotnet), scratch).command.map((word) => word.replace(/^-out:.*/, '-out:stores.dll')),
    // These are the providers of `dotnet-trace --profile cpu-sampling`.
    peers: { EventPipe: ['DOTNET_EnableEventPipe=1', 'DOTNET_EventPipeConfig=Microsoft-DotNETCore-SampleProfiler:0:4,Microsoft-Windows-DotNETRuntime:14C14FCCBD:4'] },
    modes: ['--hz=100', '--calls', '--counts-only'],
  },
};
const { counts: { rounds }, paths, rows, suites: chosen } = readCommandLine('bench', {
  counts: { rounds: 15 },
  paths: { node: 'node', mono: 'mono', gjs: 'gjs', dart: 'dart', java: 'java', dotnet: 'dotnet' },
  hasRows: true,
  suites: Object.keys(suites),
});
const scratch = scratchFolder();

printMachine();
for (const name of chosen) {
  const { peers, modes } = suites[name];
  const command = suites[name].command();
  const [runtime, ...rest] = command;
  const variants = {
    baseline: command,
    'baseline again': command,
    'the timer alone': withTimerAlone(command),
    record: recorded(command),
    ...Object.fromEntries(['--wall', '--allocs', '--heap', ...modes].map((flag) => [`record ${flag}`, recorded(command, flag)])),
    ...Object.fromEntries(Object.entries(peers).map(([peer, flags]) => [peer, flags[0].startsWith('-') ? [runtime, ...flags, ...rest] : ['env', ...flags, ...command]])),
    'perf record -g': ['perf', 'record', '--quiet', '--no-buildid-cache', '-g', '-e', 'cpu-clock', '-F', '1000', '-o', 'perf.data', '--', 'sh', '-c', '"$@"; exit', 'sh', ...command],
  };
  const wanted = Object.entries(variants).filter(([row]) => row.startsWith('baseline') || rows.test(row));
  printComparison(`${name} on ${runtime}`, await takeTurns(Object.fromEntries(wanted), rounds, scratch), ratios);
}
