// Finds the versions of .NET that the scripts installed, and compiles test programs for them.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { cscCommand } from '../../bench/workloads.mjs';
import { build, program, succeed, testWith, testsAll, tools } from './harness.mjs';

/** The `dotnet` program of a major version, or undefined. */
export function dotnetOf(major) {
  const file = path.join(tools, 'conda', `dotnet${major}`, 'lib/dotnet/dotnet');
  return fs.existsSync(file) ? file : undefined;
}

export const dotnets = (testsAll ? [8, 9, 10] : [10]).map((major) => ({ major, label: `.NET ${major}`, path: dotnetOf(major) }));

export function testEachDotnet(name, body) {
  for (const each of dotnets) testWith(each.path, each.label, `${name}, on ${each.label}`, (context) => body(each.path, each.major, context));
}

/** Compiles tests/programs/NAME.cs. The build's folder keeps the result, since each run of the compiler takes seconds. */
export function dotnetProgram(dotnet, name, options = ['-debug:portable']) {
  const sources = [program(`${name}.cs`), program('mono/Burn.cs')];
  const key = createHash('sha1').update([cscCommand(dotnet), options, sources, sources.map((file) => fs.readFileSync(file))].join()).digest('hex');
  const folder = path.join(build, 'tests/dotnet', key);
  const file = `${path.basename(name)}.dll`;
  if (!fs.existsSync(folder)) {
    fs.mkdirSync(path.dirname(folder), { recursive: true });
    const draft = fs.mkdtempSync(folder);
    succeed([...cscCommand(dotnet), '-optimize', '-define:NET', ...options, `-out:${draft}/${file}`, ...sources]);
    const [version] = fs.readdirSync(path.join(dotnet, '../shared/Microsoft.NETCore.App'));
    const runtimeOptions = { framework: { name: 'Microsoft.NETCore.App', version }, configProperties: { 'System.Globalization.Invariant': true } };
    fs.writeFileSync(path.join(draft, file.replace(/dll$/, 'runtimeconfig.json')), JSON.stringify({ runtimeOptions }));
    try {
      fs.renameSync(draft, folder);
    } catch {
      fs.rmSync(draft, { recursive: true }); // Another test was faster.
    }
  }
  return path.join(folder, file);
}
