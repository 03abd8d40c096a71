// Prints everything by which a program could notice that its marks are followed.
const loaded = () => process.moduleLoadList.filter((name) => name.includes('perf'));
console.log(loaded());
const { PerformanceEntry } = require('node:perf_hooks');
console.log(loaded(), Reflect.ownKeys(globalThis), Reflect.ownKeys(performance).length);
console.log(`${performance.mark}`, `${performance.measure}`, `${PerformanceMark}`);

Error.stackTraceLimit = 5;
const failing = [() => performance.mark('x', { startTime: -1 }), () => performance.measure('x', 'no such mark'), () => performance.measure(7), () => performance.mark('x', { detail: loaded })];
for (const call of failing) {
  try {
    call();
  } catch (error) {
    console.log(error.stack);
  }
}
performance.mark({ toString: () => (console.log(new Error().stack), 'converted') });

for (const name of ['name', 'startTime', 'duration']) Object.defineProperty(PerformanceEntry.prototype, name, { get: () => console.log(`${name} is read`) });
performance.mark('quiet');
performance.measure('quiet too');
