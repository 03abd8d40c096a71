// The releases of Deno and Bun in this folder's node_modules, which scripts/test installs, and the checks that both get.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { assertAtLeast, program, record, scratch, succeed, testsAll } from '../e2e/harness.mjs';

function release(label, file) {
  const installed = path.join(import.meta.dirname, 'node_modules', file);
  return { label, path: fs.existsSync(installed) ? installed : undefined };
}

export const denos = [release('Deno 2.9.6', 'deno/deno'), ...(testsAll ? ['2.9.4', '2.9.10'] : []).map((version) => release(`Deno ${version}`, `deno-${version}/deno`))];
export const oldDeno = release('Deno 2.5.6', 'deno-2.5.6/deno');
export const bun = release('Bun 1.5.0', 'bun/bin/bun');
export const oldBun = release('Bun 1.2.23', 'bun-1.2.23/bin/bun');

/** Variables with which neither runtime uses the network or the user's caches. */
export const quietVariables = () => ({ DENO_NO_UPDATE_CHECK: '1', DO_NOT_TRACK: '1', NO_COLOR: '1', DENO_DIR: scratch(), BUN_RUNTIME_TRANSPILER_CACHE_PATH: '0' });

/** The start of a command that sets those variables. */
export const quietly = () => ['env', ...Object.entries(quietVariables()).map(([name, value]) => `${name}=${value}`)];

/** A copy of a binary in which each `from` is `to`. Both are Latin-1, and of one length. */
export function editedCopy(binary, from, to) {
  const bytes = fs.readFileSync(binary);
  assert.ok(bytes.includes(from, 'latin1'));
  for (let at = 0; (at = bytes.indexOf(from, at, 'latin1')) >= 0; ) at += bytes.write(to, at, 'latin1');
  const copy = path.join(scratch(), path.basename(binary));
  fs.writeFileSync(copy, bytes, { mode: 0o755 });
  return copy;
}

/** Checks that `runtime` runs surroundings.mjs as it does unrecorded, and leaves no file. Returns the recording. */
export function recordUnharmed(runtime, flags = []) {
  const command = [...runtime, program('deno/surroundings.mjs')];
  const env = { ...quietVariables(), TMPDIR: scratch(), LD_LIBRARY_PATH: undefined };
  // The first run fills the caches.
  const [, expected] = [1, 2].map(() => succeed(command, { env }).stdout);
  const recording = record(command, { env, flags });
  assert.equal(recording.stdout, expected);
  assert.deepEqual(fs.readdirSync(env.TMPDIR), []);
  return recording;
}

/** Checks the same for a runtime whose JavaScript cannot be named, and that a warning gives the reason. */
export function assertOnlyNative(runtime, reason) {
  const recording = recordUnharmed(runtime, ['--allocs', '--heap']);
  assert.match(recording.stderr, new RegExp(`${reason}, so only its native code is named`));
  const top = recording.top();
  assertAtLeast(top.total, 50e6);
  assert.deepEqual([top.rows.some(({ kind }) => kind === 'native'), top.rows.some(({ kind }) => kind === 'managed')], [true, false]);
  assert.match(recording.text('gc'), /not recorded/i);
}
