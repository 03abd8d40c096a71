// Puts a marker wherever a program can keep a secret. Markers start with $SECRET, so this file has none.
'use strict';
const { spawnSync } = require('node:child_process');
const { burn } = require('../burn.cjs');

const secret = (place) => [process.env.SECRET, place].join('');

// The page shows the path to each class.
class InFast {}
class InSlow {}
class InParsed {}
class InInstance {}
class InGlobal {}
class InSymbol {}
class InNumbered {}
class InQuoted {}
class InField {}
class Big { text = Buffer.from(secret('big').padEnd(1e6)).toString(); }
class Registry {
  forgotten = new InField();
  constructor() { this[secret('instance')] = new InInstance(); }
}

function fill() {
  const registry = new Registry();
  const slow = { [secret('slow')]: new InSlow() };
  for (let i = 0; i < 2000; i++) slow[secret(`slow${i}`)] = i;
  const parsed = JSON.parse(`{"${secret('parsed')}": {}}`);
  Object.values(parsed)[0].inner = new InParsed();
  const quoted = 'quotedInSource';
  globalThis[secret('global')] = new InGlobal();
  globalThis.kept = {
    registry,
    slow,
    parsed,
    big: new Big(),
    fast: { [secret('fast')]: new InFast(), [quoted]: new InQuoted(), get [secret('getter')]() { return 1; } },
    symbols: { [Symbol(secret('symbol'))]: new InSymbol() },
    numbered: { [Number(process.env.SECRET_NUMBER)]: new InNumbered() },
    map: new Map([[secret('map'), 1]]),
    weak: new WeakMap([[registry, secret('weak')]]),
    joined: secret('joined').padEnd(20) + process.pid,
    sliced: secret('sliced').padEnd(80, 'x').slice(0, 40),
    twins: [secret('twin'), secret('twin')],
    evaluated: new Function(`return '${secret('evaluated')}'`),
  };
}

async function main() {
  fill();
  const text = 'ab'.repeat(2000);
  const built = (globalThis.built = new RegExp(`(a|b)+${secret('regexp')}`));
  burn(60, () => built.test(text));
  burn(60, () => /(a|b)+literal/.test(text));
  globalThis.imported = await import(`data:text/javascript,export function spin() { for (let i = 0; i < 1e5; i++); } // ${secret('url')}`);
  burn(60, globalThis.imported.spin);
  spawnSync(process.execPath, ['-e', `for (let i = 0; i < 1e7; i++); // ${secret('child')}`]);
}

main();
