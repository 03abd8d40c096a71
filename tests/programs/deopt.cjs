// Needs --allow-natives-syntax. readX is deoptimized three times, and once more where it is inlined.
'use strict';
const prepare = new Function('f', '%PrepareFunctionForOptimization(f)');
const optimize = new Function('f', '%OptimizeFunctionOnNextCall(f)');

function readX(point) {
  return point.x; // fails here
}

function caller(point) {
  return readX(point) + 1;
}

function surprise(f, shape) {
  prepare(readX);
  prepare(f);
  f({ x: 1 });
  optimize(f);
  f({ x: 1 });
  f({ [shape]: 0, x: 1 });
}

surprise(caller, 'a');
for (const shape of ['b', 'c', 'd']) surprise(readX, shape);
