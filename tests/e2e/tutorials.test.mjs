// The reports name the cause that each tutorial's program has, and confirm the fix that its page gives.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { binary, fileWith, lineOf, node, recordServer, root, succeed } from './harness.mjs';

const example = (name) => path.join(root, 'examples/tutorials', name);

/** A copy of an example, with the `diff` blocks of its tutorial applied. */
function fixedAsIn(page, name) {
  const blocks = [...fs.readFileSync(path.join(root, 'docs/tutorials', page), 'utf8').matchAll(/^```diff\n(.*?)\n```/gms)];
  let source = fs.readFileSync(example(name), 'utf8');
  for (const [, block] of blocks) {
    const without = (sign) => block.split('\n').filter((line) => line[0] !== sign).map((line) => line.slice(1)).join('\n');
    assert.ok(source.includes(without('+')), `${name} does not have the lines that ${page} changes:\n${block}`);
    source = source.replace(without('+'), () => without('-'));
  }
  return fileWith(source, name);
}

/** Starts to record a script, behind a shell that prints the pid which recordServer waits for. */
const launch = (context, flags, ...words) => recordServer(context, { flags, command: ['sh', '-c', 'echo $$; exec "$@"', 'sh', node, ...words] });

async function recordUnderLoad(context, script) {
  const server = await launch(context, ['--paused'], script, '0');
  const url = `${(await server.nextLine()).split(' ').at(-1)}/orders`;
  succeed([binary, 'start', `${server.pid}`]);
  assert.match(succeed([node, example('load.mjs'), url, '300']).stdout, /^300 requests/);
  succeed([binary, 'stop', `${server.pid}`]);
  server.recorder.kill('SIGINT');
  await server.exitStatus();
  return server;
}

test("top names the slow endpoint's search, and diff confirms its fix", async (context) => {
  const script = example('server.mjs');
  const slow = await recordUnderLoad(context, script);
  const hottest = (...flags) => slow.top(...flags).rows.filter((row) => row.kind === 'managed').sort((a, b) => b.own - a.own)[0];
  assert.equal(hottest().name, 'findCustomer');
  const loop = lineOf(script, 'of customers');
  assert.ok([loop, loop + 1].includes(hottest('--lines').line), `the hottest line is ${hottest('--lines').line}`);

  const fast = await recordUnderLoad(context, fixedAsIn('slow-endpoint.md', 'server.mjs'));
  const [{ name, significant, change }] = slow.json('diff', fast.file).rows;
  assert.deepEqual([name, significant, Math.sign(change)], ['findCustomer', true, -1]);
});

test('the reports name the leaked sessions and the listeners that hold them, and rule out a leak after the fix', async (context) => {
  // Both mostly sleep, so they run side by side.
  const scripts = [example('sessions.mjs'), fixedAsIn('leak.md', 'sessions.mjs')];
  const [leaking, fixed] = await Promise.all(scripts.map((script) => launch(context, ['--allocs=32k', '--heap=1'], script)));
  assert.deepEqual([await leaking.exitStatus(), await fixed.exitStatus()], [0, 0]);

  assert.equal(leaking.json('lifetimes', '--leaks').rows[0]?.name, 'Session');
  const [held] = leaking.json('heap', '--why', 'Session').rows;
  assert.equal(held.count, 6000);
  assert.deepEqual(held.path.slice(-5).map((step) => step.edge), ['settings', '_events', 'change', '[]', 'bound_this']);

  const { rows, rules_out_bytes } = fixed.json('lifetimes', '--leaks');
  assert.deepEqual([rows, rules_out_bytes], [[], 32 * 32768]);
});
