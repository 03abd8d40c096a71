// Puts a marker wherever a program can keep a secret. Markers start with $SECRET, so this file has none.
import GLib from 'gi://GLib';

const secret = (place) => [GLib.getenv('SECRET'), place].join('');

class InFast {}
class InInstance {}
class InNumbered {}
class InField {}
class Big { text = [secret('big'), ' '.repeat(1e6)].join(''); }
class Registry {
  forgotten = new InField();
  constructor() { this[secret('instance')] = new InInstance(); }
}

globalThis.kept = {
  registry: new Registry(),
  big: new Big(),
  fast: { [secret('fast')]: new InFast(), [secret('method')]() {} },
  numbered: { [Number(GLib.getenv('SECRET_NUMBER'))]: new InNumbered() },
  symbol: Symbol(secret('symbol')),
  map: new Map([[secret('map'), 1]]),
  built: new RegExp(`(a|b)+${secret('regexp')}`),
};
for (const end = Date.now() + 100; Date.now() < end; ) globalThis.kept.built.test('ab'.repeat(200));
