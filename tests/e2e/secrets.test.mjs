// What is made for sharing holds no argument, string or key. Each check reads the decoded data, and then finds the same
// markers in the output of --include-sensitive, which shows that it could have failed.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import zlib from 'node:zlib';
import { inBrowser, testInBrowser } from './browser.mjs';
import { dotnetOf, dotnetProgram } from './dotnet.mjs';
import { Recording, assembly, binary, dart, fileWith, gjs, java, javaClass, node, nodes, onPath, program, record, recordServer, scratch, succeed, testWith, tool } from './harness.mjs';
import { heapsIn, pageOf } from './page.mjs';

const FLAG = '--include-sensitive';
const SECRET = 'Zq9_';
const SECRET_NUMBER = '418273645';
const env = { SECRET, SECRET_NUMBER };
const ARGUMENTS = [`--password=${SECRET}option`, `postgres://user:${SECRET}address@host`];
const script = program('secrets/app.cjs');

// From the program's own list, so that a new format is checked too.
const formats = succeed([binary, '__complete', 'export', '--format', '']).stdout.trim().split('\n').map((line) => line.split('\t')[0]);
const profileFormats = formats.filter((format) => !['heapsnapshot', 'heap-trace'].includes(format));
const TITLED = ['page', 'firefox', 'speedscope', 'svg'];

function decoded(recording, output, ...flags) {
  const words = { page: ['view'], diff: ['diff', '--cpu', recording.file], changes: ['diff', '--cpu', recording.file], 'heap changes': ['diff'] }[output] ?? ['export', '--format', output];
  // These two are for one process.
  if (output === 'perf-map' || output === 'jitdump') flags.push('--pid', `${recording.json('info').processes[0].pid}`);
  const file = output.endsWith('changes') ? path.join(scratch(), 'changes.html') : '-';
  const { stdout } = succeed([binary, ...words, recording.file, '-o', file, ...flags], { encoding: 'buffer' });
  const bytes = file === '-' ? stdout : fs.readFileSync(file);
  if (output !== 'page' && file === '-') return (output === 'pprof' ? zlib.gunzipSync(bytes) : bytes).toString();
  const [before, data, after] = bytes.toString().split(/<script type="application\/gzip" id="data">([^<]*)/);
  return before + zlib.gunzipSync(Buffer.from(data, 'base64')).toString() + after;
}

/** `planted` gives the markers that each output has with the flag. Returns the outputs without it. */
function assertLeftOut(recording, planted) {
  return Object.fromEntries(
    Object.entries(planted).map(([output, places]) => {
      const text = decoded(recording, output);
      assert.deepEqual(text.match(new RegExp(`${SECRET}.{0,20}|\\b${SECRET_NUMBER}\\b`, 'g'))?.slice(0, 5), undefined, `in ${output}`);
      const whole = places.length > 0 ? decoded(recording, output, FLAG) : '';
      assert.deepEqual(places.filter((place) => !whole.includes(place === 'number' ? SECRET_NUMBER : SECRET + place)), [], `not in ${output} with ${FLAG}`);
      return [output, text];
    }),
  );
}

const each = (outputs, places) => Object.fromEntries(outputs.map((output) => [output, places]));
const titleOf = (page) => JSON.parse(/"title":("[^"]*"),"opening"/.exec(page)[1]);

function assertNames(outputs, runtime, file) {
  for (const output of TITLED) assert.match(outputs[output], new RegExp(`${runtime} [^"<]*${file}'? …`), output);
}

/** The exported heap has the objects and sizes of the recorded one, and the field that the source declares. */
function assertKeepsStructure(recording, { heapsnapshot }) {
  const exported = new Recording(fileWith(heapsnapshot));
  const summary = (heap) => {
    const { nodes: count, total, rows } = heap.json('heap');
    return [count, total, rows.find(({ type }) => type === 'Big').retained];
  };
  assert.deepEqual(summary(exported), summary(recording));
  assert.equal(exported.json('heap', '--why', 'InField').rows[0].path.at(-1).edge, 'forgotten');
  const { snapshots, opening } = heapsIn(pageOf(recording));
  assert.equal(snapshots[opening].paths.find(({ type }) => type === 'InField').edge, 'forgotten');
  return exported;
}

const recordings = new Map();
const recordApp = (runtime) => recordings.get(runtime) ?? recordings.set(runtime, record([runtime, script, ...ARGUMENTS], { flags: ['--heap', '--allocs'], env })).get(runtime);

const KEYS = ['fast', 'slow', 'parsed', 'instance', 'global', 'symbol', 'big'];
const OTHERS = ['number', 'option', 'address', 'getter', 'map', 'weak', 'joined', 'sliced', 'twin', 'evaluated', 'regexp', 'url'];

test('no output of a Node program has its arguments, its data: URLs or the regular expressions that it built', () => {
  assert.ok(['pprof', 'firefox', 'jitdump'].every((format) => profileFormats.includes(format)), formats.join());
  const outputs = assertLeftOut(recordApp(node), {
    ...each([...profileFormats, 'diff', 'changes'], ['regexp']),
    ...each(['pprof', 'cpuprofile', 'chrome'], ['regexp', 'url']),
    ...each(['speedscope', 'svg'], ['option', 'address', 'regexp']),
    ...each(['page', 'firefox'], ['option', 'address', 'regexp', 'url', 'child']),
  });
  assertNames(outputs, 'node', 'app.cjs');
  for (const [output, text] of Object.entries(outputs)) assert.ok(text.includes('RegExp /(a|b)+literal/'), output);
});

for (const { label, path: runtime } of nodes.filter(({ major }) => major !== 22)) {
  testWith(runtime, label, `a shared heap has its fields, and no string or key, on ${label}`, () => {
    const recording = recordApp(runtime);
    const outputs = assertLeftOut(recording, { page: KEYS, heapsnapshot: [...KEYS, ...OTHERS] });
    const exported = assertKeepsStructure(recording, outputs);
    assert.deepEqual(exported.json('heap', '--why', 'InFast').rows[0].path.slice(-3).map(({ edge }) => edge), ['kept', 'fast', '(key)']);
    assert.deepEqual([outputs.heapsnapshot, decoded(recording, 'heapsnapshot', FLAG)].map((text) => text.includes('"quotedInSource"')), [false, true]);
    assert.ok(outputs.heapsnapshot.includes('"_events"'), "a field of Node's own");
    const duplicates = (heap) => heap.json('heap', '--strings').strings.map(({ count }) => count);
    assert.deepEqual(duplicates(exported), duplicates(recording));
  });
}

test("V8's own snapshot file is shared in the same way", () => {
  const file = path.join(scratch(), 'app.heapsnapshot');
  succeed([node, '-e', `require(process.argv[1]); v8.writeHeapSnapshot(process.argv[2])`, script, file], { env });
  const snapshot = new Recording(file);
  assertKeepsStructure(snapshot, assertLeftOut(snapshot, { page: KEYS, heapsnapshot: KEYS }));
});

test("no snapshot in a page has a string or a key in its tree, its objects or its changes, and nor has a worker's", async (context) => {
  const server = await recordServer(context, { command: ['env', `SECRET=${SECRET}`, `SECRET_NUMBER=${SECRET_NUMBER}`, node, program('secrets/growing.cjs')] });
  succeed([binary, 'snapshot', `${server.pid}`]);
  await server.work('grow', 0);
  succeed([binary, 'snapshot', `${server.pid}`]);
  assert.equal(await server.finish(), 0);
  const places = ['first', 'later', 'worker'].flatMap((lead) => ['string', 'key', 'retainer', 'map', 'regexp'].map((place) => lead + place));
  assertLeftOut(server, each(['page', 'heap changes'], places));
});

for (const [label, needed, command, inPage, inHeap] of [
  ['Mono', onPath('mcs'), () => ['mono', '--debug', assembly('Secrets')], ['big'], ['map', 'regexp']],
  ['gjs', gjs, () => [gjs, '-m', program('gjs/secrets.js')], ['big', 'fast', 'instance', 'number'], ['map', 'regexp', 'method', 'symbol']],
  ['Dart', dart, () => [dart, 'run', program('dart/secrets.dart')], ['big'], ['map', 'regexp', 'symbol']],
  ['Java', java, () => [java, ...javaClass('Secrets')], ['big'], ['map', 'regexp']],
  ['.NET', dotnetOf(10), () => [dotnetOf(10), dotnetProgram(dotnetOf(10), 'mono/Secrets')], ['big'], ['map', 'regexp']],
]) {
  testWith(needed, label, `no output has an argument, a string or a key, on ${label}`, () => {
    const words = command();
    const recording = record([...words, ...ARGUMENTS], { flags: ['--heap'], env });
    const outputs = assertLeftOut(recording, { ...each([...profileFormats, 'diff', 'changes'], []), ...each(TITLED, ['option', 'address']), page: ['option', 'address', ...inPage], heapsnapshot: [...inPage, ...inHeap] });
    assertNames(outputs, path.basename(words[0]), path.basename(words.at(-1)));
    assertKeepsStructure(recording, outputs);
  });
}

test('however Node is started, the title has the program and its script, and nothing else', () => {
  const cwd = path.dirname(fileWith('for (let i = 0; i < 1e7; i++);', 'app.js'));
  fs.writeFileSync(path.join(cwd, 'hook.js'), '');
  const secret = `${SECRET}word`;
  const PATH = `${path.dirname(node)}:${process.env.PATH}`;
  for (const [command, title] of [
    [['node', 'app.js', `${secret}.js`], 'node app.js …'],
    [['node', '--title', secret, '-r', './hook.js', 'app.js'], 'node app.js …'],
    [['node', '--redirect-warnings', `${secret}.js`, 'app.js'], 'node app.js …'],
    [['node', '-e', `'${secret}'`, 'app.js'], 'node …'],
    [['env', `TOKEN=${secret}`, 'node', 'app.js'], 'env … node app.js'],
    [['sh', '-c', `node app.js ${secret}; true`], 'sh … node app.js …'],
  ]) {
    const { page } = assertLeftOut(record(command, { cwd, env: { PATH } }), each(TITLED, ['word']));
    assert.equal(titleOf(page), title);
  }
});

test('a thread does not pass on the arguments in the title that it inherited', () => {
  const recording = record([node, program('secrets/titled.cjs'), `${SECRET}title-and-more`]);
  assertLeftOut(recording, { ...each(profileFormats, []), ...each(['page', 'firefox', 'speedscope', 'chrome', 'pprof'], ['title']) });
  assert.match(decoded(recording, 'page'), /"name":"main".*"name":"app …"/);
});

testWith(tool('node24', 'npm'), 'npm', 'what npm hands to a script is left out of each process', () => {
  const cwd = path.dirname(fileWith('{ "scripts": { "test": "node app.js" } }', 'package.json'));
  fs.writeFileSync(path.join(cwd, 'app.js'), '');
  const settings = { PATH: `${path.dirname(tool('node24', 'npm'))}:${process.env.PATH}`, npm_config_cache: scratch(), npm_config_update_notifier: 'false', npm_config_offline: 'true' };
  const { page } = assertLeftOut(record(['npm', 'test', '--', `${SECRET}npm`, `--token=${SECRET}token`], { cwd, env: settings }), { ...each(profileFormats, []), ...each(TITLED, ['npm', 'token']) });
  assert.equal(titleOf(page), 'npm …');
  assert.match(page, /"command":"node app.js …"/);
});

test("a warning does not quote an argument, and another tool's profile loses the secrets in its URLs", () => {
  const file = fileWith(`require('vm').runInThisContext('for (let i = 0; i < 1e7; i++);\\n//# sourceMappingURL=data:,x', { filename: 'data:,' + process.env.SECRET + 'file' });`, 'app.js');
  const warned = record([node, file, `${SECRET}glob`], { flags: [`--calls=${SECRET}glob`], env });
  assert.match(assertLeftOut(warned, { page: ['glob\\" in --calls'] }).page, /…\\" in --calls matched no function/);

  const frame = (functionName, url) => ({ functionName, url, lineNumber: 0, columnNumber: 0 });
  const profile = {
    nodes: [{ id: 1, callFrame: frame('(root)', ''), children: [2] }, { id: 2, callFrame: frame('load', `https://me:${SECRET}user@example.com/app.js?${SECRET}query`), children: [3] }, { id: 3, callFrame: frame(`RegExp: ${SECRET}regexp`, '') }],
    startTime: 0, endTime: 2000, samples: [3, 3], timeDeltas: [0, 1000],
  };
  const outputs = assertLeftOut(new Recording(fileWith(JSON.stringify(profile))), each(['page', 'pprof', 'cpuprofile'], ['user', 'query', 'regexp']));
  for (const text of Object.values(outputs)) assert.ok(text.includes('https://example.com/app.js'));
});

test('reports in the terminal stay complete, and a selection goes by the whole names', () => {
  const recording = recordApp(node);
  assert.deepEqual(recording.json('info').command.slice(2), ARGUMENTS);
  assert.ok(recording.text('heap', '--why', 'InFast').includes(`${SECRET}fast`));
  assert.ok(recording.text('top', '--json').includes(`${SECRET}regexp`));
  assert.match(decoded(recording, 'collapsed', '--focus', `${SECRET}regexp`), /RegExp \/…\//);
});

testInBrowser('the page says what it leaves out, or that it may hold secrets', async () => {
  for (const [flags, expected] of [[[], /are left out\. --include-sensitive adds them/], [[FLAG], /made with --include-sensitive, so it may hold/]]) {
    const file = path.join(scratch(), 'page.html');
    recordApp(node).text('view', '-o', file, '--no-open', ...flags);
    await inBrowser(file, async (page) => {
      await page.getByText(expected).waitFor();
      await page.getByRole('button', { name: 'Heap', exact: true }).click();
      assert.match(await page.locator('aside').textContent(), expected);
    });
  }
});
