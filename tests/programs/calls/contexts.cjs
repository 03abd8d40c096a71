// Runs functions in every way that node:vm has. A function's name ends with the number of its calls.
const vm = require('node:vm');

const HOT = 300000;
const calling = (name, times) => `{ function ${name}(x) { return x + 1; }\nlet sum = 0; for (let i = 0; i < ${times}; i++) sum = ${name}(sum); sum }`;

async function main() {
  const before = vm.createContext({});
  const script = new vm.Script(calling(`shared${3 * HOT}`, HOT), { filename: '/shared.js' });
  const after = vm.createContext({}, { codeGeneration: { strings: false }, microtaskMode: 'afterEvaluate' });
  console.log(script.runInContext(before), script.runInContext(after), script.runInThisContext());
  console.log(vm.runInThisContext(calling('here7', 7)), vm.runInNewContext(calling('fresh5', 5)));
  console.log(vm.runInContext(calling('plain2', 2), vm.createContext(vm.constants.DONT_CONTEXTIFY)));
  console.log(vm.runInContext(`(function () {\n${calling('wrapped4', 4)}\n})()`, before, { filename: '/wrapped.js', lineOffset: -1 }));
  console.log(vm.runInContext(calling('moved1', 1), before, { filename: '/moved.js', lineOffset: 10, columnOffset: 100 }));

  const make = vm.compileFunction('return function made6() { return a + b; }', ['a', 'b'], { parsingContext: after, filename: '/made.js' });
  for (let i = 0; i < 6; i++) console.log(make(i, 1)());
  console.log(vm.compileFunction('return (function nameless1() { return 1; })()')());
  console.log(vm.compileFunction('return (() => a)()', [], { contextExtensions: [{ a: 1 }], filename: '/extended.js' })());

  const text = 'export function* steps2() { yield 1; yield 2; }\nexport async function waits3() { await 0; return [...steps2()]; }';
  const module = new vm.SourceTextModule(text, { context: before, identifier: '/module.mjs' });
  await module.link(() => {});
  await module.evaluate();
  console.log(await module.namespace.waits3(), await module.namespace.waits3());
  const own = new vm.SourceTextModule('export async function waits3() {}\nawait (async function top1() {})();', { identifier: '/module.mjs', lineOffset: 1 });
  await own.link(() => {});
  await own.evaluate();
  await own.namespace.waits3();

  // Code in one context makes another.
  vm.runInNewContext(`run(${JSON.stringify(calling('nested8', 8))})`, { run: vm.runInNewContext });
}

main();
