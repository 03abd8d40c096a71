// The command line of a benchmark.
import { parseArgs } from 'node:util';

/**
 * Prints the usage and exits for --help, and for anything that is not declared.
 * @template {string} Count
 * @template {string} [Path=never]
 * @param {string} script
 * @param {{ counts: Record<Count, number>, paths?: Record<Path, string>, hasRows?: boolean, suites?: string[] }} declared With their defaults.
 * @returns {{ counts: Record<Count, number>, paths: Record<Path, string>, rows: RegExp, suites: string[] }} All rows and suites, unless some are named.
 */
export function readCommandLine(script, { counts, paths, hasRows = false, suites = [] }) {
  const flags = [...Object.keys(counts).map((name) => `[--${name} N]`), ...Object.keys(paths ?? {}).map((name) => `[--${name} PATH]`), ...(hasRows ? ['[--rows REGEX]'] : [])];
  /** @type {(status: number) => never} */
  const exitWithUsage = (status) => {
    console.error(`usage: scripts/${script} ${flags.join(' ')}${suites.length > 0 ? ` [${suites.join('|')}]...` : ''}`);
    process.exit(status);
  };
  if (process.argv.includes('--help')) exitWithUsage(0);

  /** @type {Record<string, { type: 'string', default: string }>} */
  const options = Object.fromEntries(Object.entries({ ...counts, ...paths, ...(hasRows && { rows: '' }) }).map(([name, value]) => [name, { type: 'string', default: `${value}` }]));
  try {
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    const numbers = Object.keys(counts).map((name) => [name, Number(values[name])]);
    if (numbers.some(([, number]) => !Number.isInteger(number) || Number(number) < 1) || positionals.some((name) => !suites.includes(name))) exitWithUsage(2);
    return { counts: Object.fromEntries(numbers), paths: /** @type {Record<Path, string>} */ (values), rows: new RegExp(values.rows ?? ''), suites: positionals.length > 0 ? positionals : suites };
  } catch {
    return exitWithUsage(2);
  }
}
