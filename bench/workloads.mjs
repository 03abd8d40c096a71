// The real programs that the tests and benchmarks run on Mono, SpiderMonkey, Dart, the JVM and .NET.
import fs from 'node:fs';
import path from 'node:path';
import { workload } from './product.mjs';

/** @typedef {{ command: string[], output?: string }} Workload `output` is the file that it makes. */

/** @param {string} program */
const prefixOf = (program) => path.dirname(path.dirname(fs.realpathSync(program)));

/**
 * A generic class with loops, switches, lambdas, LINQ, handlers and an iterator.
 * @param {number} number
 */
function csharpClass(number) {
  const methods = [0, 1, 2, 3].map(
    (variant) => `
    public int Score${variant}(int rounds, string key) {
      int score = new Store${Math.max(number - 1, 0)}<long>().Version;
      for (int round = 0; round < rounds; round++) {
        switch (round % 3) {
          case 0: score += round * ${number}; break;
          case 1: score -= key.Length; break;
          default: scores[key + round] = score; break;
        }
      }
      try {
        return score + items.Where(item => item.CompareTo(items[0]) > ${variant}).Select(item => item.GetHashCode() ^ rounds).Sum();
      } catch (OverflowException error) {
        Console.Error.WriteLine(error.Message + score);
        return 0;
      }
    }`,
  );
  return `
  public class Store${number}<T> where T : IComparable<T> {
    readonly List<T> items = new List<T>();
    readonly Dictionary<string, int> scores = new Dictionary<string, int>();
    public int Version { get; set; }
    public IEnumerable<T> All() { foreach (T item in items) yield return item; }
    ${methods.join('')}
  }`;
}

/**
 * Writes the source of a C# library, and returns its path.
 * @param {string} folder
 * @param {number} classCount
 */
function csharpLibrary(folder, classCount) {
  const source = path.join(folder, 'stores.cs');
  const classes = Array.from({ length: classCount }, (_, number) => csharpClass(number));
  fs.writeFileSync(source, `using System; using System.Collections.Generic; using System.Linq;\nnamespace Stores {${classes.join('')}\n}\n`);
  return source;
}

/**
 * Mono's C# compiler builds a library.
 * @param {string} mono
 * @param {string} folder
 * @param {number} classCount
 * @returns {Workload}
 */
export function mcsWorkload(mono, folder, classCount = 300) {
  const source = csharpLibrary(folder, classCount);
  const output = path.join(folder, 'stores.dll');
  return { command: [mono, path.join(prefixOf(mono), 'lib/mono/4.5/mcs.exe'), '-target:library', `-out:${output}`, source], output };
}

/** @type {(folder: string) => string} */
const onlyEntryOf = (folder) => path.join(folder, fs.readdirSync(folder)[0]);

/**
 * The SDK's C# compiler, with the framework's reference assemblies. It needs no project and no NuGet.
 * @param {string} dotnet
 */
export function cscCommand(dotnet) {
  const home = path.dirname(fs.realpathSync(dotnet));
  const references = onlyEntryOf(path.join(onlyEntryOf(path.join(home, 'packs/Microsoft.NETCore.App.Ref')), 'ref'));
  const assemblies = fs.readdirSync(references).filter((file) => file.endsWith('.dll'));
  return [dotnet, path.join(onlyEntryOf(path.join(home, 'sdk')), 'Roslyn/bincore/csc.dll'), '-nologo', '-deterministic', `-lib:${references}`, `-r:${assemblies}`];
}

/**
 * Roslyn builds the library of mcsWorkload.
 * @param {string} dotnet
 * @param {string} folder
 * @param {number} classCount
 * @returns {Workload}
 */
export function cscWorkload(dotnet, folder, classCount = 60) {
  const output = path.join(folder, 'stores.dll');
  return { command: [...cscCommand(dotnet), '-target:library', `-out:${output}`, csharpLibrary(folder, classCount)], output };
}

/** @type {(sdk: string) => string} */
const ddcIn = (sdk) => path.join(sdk, 'bin/snapshots/dartdevc.dart.snapshot');

/**
 * A generic class with loops, switches, lambdas, streams and handlers.
 * @param {number} number
 */
function javaClass(number) {
  const methods = [0, 1, 2, 3].map(
    (variant) => `
    int score${variant}(int rounds, String key) {
      int score = new Store${Math.max(number - 1, 0)}<Long>().version;
      for (int round = 0; round < rounds; round++) {
        switch (round % 3) {
          case 0 -> score += round * ${number};
          case 1 -> score -= key.length();
          default -> scores.merge(key + round, score, Integer::sum);
        }
      }
      try {
        return score + items.stream().filter(item -> item.compareTo(items.get(0)) > ${variant}).map(item -> item.hashCode() ^ rounds).reduce(0, Math::addExact);
      } catch (ArithmeticException error) {
        System.err.println(error.getMessage() + score);
        return 0;
      }
    }`,
  );
  return `
  class Store${number}<T extends Comparable<T>> {
    final List<T> items = new ArrayList<>();
    final Map<String, Integer> scores = new HashMap<>();
    int version;
    ${methods.join('')}
  }`;
}

/**
 * javac compiles a library. `output` is the last of its class files.
 * @param {string} java
 * @param {string} folder
 * @param {number} classCount
 * @returns {Workload}
 */
export function javacWorkload(java, folder, classCount = 60) {
  const source = path.join(folder, 'Stores.java');
  fs.writeFileSync(source, `import java.util.*;\n${Array.from({ length: classCount }, (_, number) => javaClass(number)).join('')}\n`);
  return { command: [java, '-m', 'jdk.compiler/com.sun.tools.javac.Main', source, '-d', folder], output: path.join(folder, `Store${classCount - 1}.class`) };
}

/**
 * Dart's development compiler, as an app-JIT snapshot, turns the SDK's libraries into JavaScript.
 * @param {string} dart
 * @param {string} folder
 * @returns {Workload}
 */
export function ddcWorkload(dart, folder) {
  const sdk = prefixOf(dart);
  const output = path.join(folder, 'sdk.js');
  const flags = ['--multi-root-scheme=org-dartlang-sdk', '--modules=es6', '-o', output];
  return { command: [dart, ddcIn(sdk), ...flags, path.join(sdk, 'lib/_internal/ddc_platform.dill')], output };
}

/**
 * The same compiler on a program of one line. It mostly loads the outline of the SDK.
 * @param {string} dart
 * @param {string} folder
 * @returns {Workload}
 */
export function smallDdcWorkload(dart, folder) {
  const [source, output] = ['small.dart', 'small.js'].map((name) => path.join(folder, name));
  fs.writeFileSync(source, "void main() => print([1, 2, 3].map((number) => 2 * number));\n");
  return { command: [dart, ddcIn(prefixOf(dart)), '--modules=es6', '-o', output, source], output };
}

/**
 * @param {string} gjs
 * @param {'records' | 'checksums' | 'transpile'} name
 * @returns {Workload}
 */
export const gjsWorkload = (gjs, name) => ({ command: [gjs, '-m', workload(`${name}.js`)] });
