// `make FILE` saves the code cache of a script, a function and a module. `use FILE` runs them from those.
const fs = require('node:fs');
const v8 = require('node:v8');
const vm = require('node:vm');

const [action, file] = process.argv.slice(2);
const script = '(function ofScript() { return 1; })()';
const body = 'return (function ofFunction() { return first - second; })()';
const module_ = 'export default (function ofModule() { return 3; })()';

async function use(caches) {
  for (const cachedData of [caches.script, caches.produced, Buffer.from('not a cache, though as long as the header of one')]) {
    const compiled = new vm.Script(script, { cachedData, filename: `/script${++use.count}.js` });
    console.log(compiled.cachedDataRejected, compiled.runInNewContext());
  }
  const compiled = vm.compileFunction(body, ['first', 'second'], { cachedData: caches.function });
  console.log(compiled.cachedDataRejected, compiled(5, 3), `${compiled}`);
  const module = new vm.SourceTextModule(module_, { cachedData: caches.module });
  await module.link(() => {});
  await module.evaluate();
  console.log(module.namespace.default);
}
use.count = 0;

if (action === 'make') {
  const ran = new vm.Script(script);
  ran.runInNewContext();
  fs.writeFileSync(file, v8.serialize({
    script: ran.createCachedData(),
    produced: new vm.Script(script, { produceCachedData: true }).cachedData,
    function: vm.compileFunction(body, ['first', 'second'], { produceCachedData: true }).cachedData,
    module: new vm.SourceTextModule(module_).createCachedData(),
  }));
} else {
  use(v8.deserialize(fs.readFileSync(file)));
}
