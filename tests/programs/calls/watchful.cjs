// Prints everything by which code in a context, or its host, could notice call hooks.
const assert = require('node:assert');
const vm = require('node:vm');

Error.stackTraceLimit = 2;
const report = (call) => {
  try {
    console.log(call());
  } catch (error) {
    console.log(error.stack);
  }
};

// A sandbox that logs each operation on it.
const touched = [];
const traps = Object.fromEntries(Reflect.ownKeys(Reflect).map((trap) => [trap, (...all) => (touched.push(`${trap} ${String(all[1])}`), Reflect[trap](...all))]));
const context = vm.createContext(new Proxy({}, traps));
console.log(vm.runInContext('(function f() { return (() => 1)(); })()', context), touched);

const sandbox = {};
console.log(vm.runInNewContext('(() => Reflect.ownKeys(globalThis).map(String).join())()', sandbox), Reflect.ownKeys(sandbox));

const source = '[function a(x) { return x; }, async (y) => await y, class C { m() {} }, Function.prototype.toString]';
const realms = [vm.runInThisContext(source), vm.runInNewContext(source), vm.runInNewContext(source)];
for (const realm of realms) for (const other of realms) console.log(other.map((value) => realm.at(-1).call(value)));
console.log(vm.runInNewContext('JSON.stringify(Object.getOwnPropertyDescriptors(Function.prototype.toString))'));

// Scripts that share a name, or have none, have their own columns.
const makers = ['() => new Error("a")', '(() => {}, () => {}, () => new Error("b"))', '(() => 0, () => (0, eval)("   new Error(`c`)"))'];
const made = [...makers.map((text) => vm.runInNewContext(`Error.stackTraceLimit = 1; ${text}`)), ...makers.map((text) => vm.compileFunction(`return ${text}`)())];
for (const make of made) console.log(make().stack.split('\n')[1].replace(/eval at .*, /, ''));
report(() => vm.runInThisContext('(() => { const f = () => new Error("offset"); return f(); })()', { columnOffset: -9, filename: '/offset.js' }).stack);

// The line that an error quotes.
report(() => vm.runInThisContext('function g() {} function f() { g(); null.x; } f();', { filename: '/thrown.js' }));
report(() => vm.runInThisContext('\n(() => { throw new Error("second line"); })();', { filename: '/thrown.js', columnOffset: 5 }));
report(() => vm.runInThisContext('function f( {', { filename: '/broken.js' }));
report(() => assert.ok(1 > 2));

// Error.prepareStackTrace gets objects of its own context.
console.log(vm.runInNewContext(`Error.stackTraceLimit = 1;
  Error.prepareStackTrace = (error, [site]) => [site instanceof Object, site.getFileName instanceof Function, site.getColumnNumber(), site.getEnclosingColumnNumber()].join();
  (() => {}, () => new Error().stack)()`));
