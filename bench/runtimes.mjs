// Measures what recording costs on Mono, SpiderMonkey and Dart, beside perf and each runtime's own profiler.
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { interleave, locate, printComparison, printMachine, ratios, samplingVariants, scratchFolder } from './measure.mjs';
import { ddcWorkload, gjsWorkload, mcsWorkload } from './workloads.mjs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    mono: { type: 'string', default: 'mono' },
    gjs: { type: 'string', default: 'gjs' },
    dart: { type: 'string', default: 'dart' },
    rounds: { type: 'string', default: '30' },
    help: { type: 'boolean' },
  },
});

const scratch = scratchFolder();

/**
 * `peer` is the flags that turn on the runtime's own profiler, at 1,000 Hz.
 * @type {Record<string, { workload: () => import('./workloads.mjs').Workload, peer?: string[] }>}
 */
const suites = {
  mcs: { workload: () => mcsWorkload(locate(values.mono), scratch), peer: ['--profile=log:sample=1000,output=out.mlpd'] },
  records: { workload: () => gjsWorkload(locate(values.gjs), 'records') },
  checksums: { workload: () => gjsWorkload(locate(values.gjs), 'checksums') },
  ddc: { workload: () => ddcWorkload(locate(values.dart), scratch), peer: ['--profiler'] },
};

if (values.help || !/^[1-9]\d*$/.test(values.rounds) || positionals.some((name) => !(name in suites))) {
  console.error(`usage: scripts/bench-runtimes [--mono PATH] [--gjs PATH] [--dart PATH] [--rounds N] [${Object.keys(suites).join('|')}]...`);
  process.exit(values.help ? 0 : 2);
}

const build = path.join(path.dirname(fileURLToPath(import.meta.url)), '../build');
printMachine();
for (const name of positionals.length > 0 ? positionals : Object.keys(suites)) {
  const { workload, peer } = suites[name];
  const { command } = workload();
  const [runtime, ...rest] = command;
  const variants = {
    ...samplingVariants(build, command),
    ...(peer && { [`${path.basename(runtime)} ${peer[0].split(/=1000/)[0]}`]: [runtime, ...peer, ...rest] }),
  };
  printComparison(`${name} on ${runtime}`, interleave(variants, Number(values.rounds), scratch), ratios);
}
