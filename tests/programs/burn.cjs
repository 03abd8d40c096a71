// Helpers for programs whose answer is known in CPU time, which other load on the machine does not change.
'use strict';

exports.cpuMs = () => {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
};

// Calls `step` until the process has used `ms` more, and returns what it did use.
exports.burn = (ms, step) => {
  const start = exports.cpuMs();
  while (exports.cpuMs() - start < ms) globalThis.sink = step();
  return exports.cpuMs() - start;
};
