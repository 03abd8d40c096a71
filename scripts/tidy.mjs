// Runs clang-tidy on the files that it is given. A file that has passed is skipped until it, a header of its, its
// flags, the checks or the linter change.
//
//   tidy.mjs [--analyze] BUILD_FOLDER CACHE_FOLDER FILE...
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs, promisify } from 'node:util';

const LINTER = 'clang-tidy-22';
const { values, positionals } = parseArgs({ options: { analyze: { type: 'boolean' } }, allowPositionals: true });
const [buildFolder, passedFolder, ...files] = positionals;
const checks = values.analyze ? [] : ['--checks=-clang-analyzer-*'];
const root = process.cwd();
/** @type {{ directory: string, command: string, file: string }[]} */
const commands = JSON.parse(fs.readFileSync(path.join(buildFolder, 'compile_commands.json'), 'utf8'));

/** @type {(program: string, words: string[], cwd?: string) => Promise<string>} */
const run = async (program, words, cwd) => (await promisify(execFile)(program, words, { cwd, maxBuffer: 1 << 28 })).stdout;

/** @param {string | Buffer} content */
const digest = (content) => createHash('sha256').update(content).digest('hex');

/** @type {Map<string, string>} */
const digests = new Map();

/** @param {string} file */
function digestOf(file) {
  if (!digests.has(file)) digests.set(file, digest(fs.readFileSync(file)));
  return digests.get(file);
}

const settings = [(await run(LINTER, ['--version'])).replace(/Host CPU.*/, ''), digestOf('.clang-tidy'), digestOf(process.argv[1]), ...checks];

/**
 * All that the result depends on: the commands, and each source with its digest. Undefined if that is not known.
 * @param {string} file
 */
async function inputsOf(file) {
  const parts = [];
  for (const { directory, command } of commands.filter((entry) => entry.file === path.resolve(file))) {
    const rule = await run('sh', ['-c', `${command.replace(/ -o \S+/, '')} -M -MT target`], directory).catch(() => '');
    const sources = rule.replaceAll('\\\n', ' ').match(/(?:\\ |\S)+/g)?.slice(1);
    if (!sources) return undefined;
    parts.push(command, ...sources.map((source) => `${source} ${digestOf(path.resolve(directory, source.replaceAll('\\ ', ' ')))}`));
  }
  return parts.length > 0 ? [...settings, ...parts].join('\n').replaceAll(root, '') : undefined;
}

let skipped = 0;

/** @param {string} file */
async function check(file) {
  const inputs = await inputsOf(file);
  const key = inputs && digest(inputs);
  if (key && fs.existsSync(path.join(passedFolder, key))) return skipped++;
  // RapidJSON 1.1's document.h has a member that nothing instantiates, and that Clang rejects on sight.
  const isDelayed = inputs?.includes('rapidjson/document.h');
  const options = isDelayed ? ['--extra-arg=-fdelayed-template-parsing', '--extra-arg=-Wno-delayed-template-parsing-in-cxx20'] : [];
  try {
    await run(LINTER, ['-p', buildFolder, '--quiet', ...checks, ...options, file]);
    if (key) fs.writeFileSync(path.join(passedFolder, key), '');
  } catch (error) {
    const { stdout, message } = /** @type {Error & { stdout?: string }} */ (error);
    console.error(stdout || message);
    process.exitCode = 1;
  }
}

fs.mkdirSync(passedFolder, { recursive: true });
const waiting = files.values();
await Promise.all(
  Array.from({ length: os.availableParallelism() }, async () => {
    for (const file of waiting) await check(file);
  }),
);
console.log(`${LINTER}: ${files.length - skipped} files checked, and ${skipped} unchanged since they passed`);
