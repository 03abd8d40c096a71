/* eslint-disable -- It is made of what linters warn of. */
// Prints all that a rewrite could change. sloppy.cjs does the same for a script.
const log = (...values) => (globalThis.print ?? console.log)(values.map(String).join(' '));

class Base { constructor(a, b = 1) { this.made = new.target.name; } static of(...all) { return all.length } }
class Shape extends Base {
  field = () => this.made; static #count = () => 3
  constructor() { const early = () => super(); early(); return }
  get area() { return 4 } set area(value) { log('set', value) }
  static { log((() => Shape.#count())()) }
  *[Symbol.iterator]() { yield* [1, 2]; yield
    (log)('after a bare yield') }
  async #hidden() {} 'quoted name'() {} 7() {}
}
const curried = a => b => ({ a, b }), sequence = () => (1, 2), empty = function () {}, template = x => `${(() => x)()}`;
const spread = ({ a = () => 5 } = {}, [b] = []) => /* before */ a() // after
const shape = new Shape();
shape.area = shape.area;
log(shape.field(), ...shape, curried(1)(2).b, sequence(), template('é😀'), spread(), Base.of(1, 2));

function finals() { try { return 'try' } finally { log('finally') } }
function hoists() { return later(); function later() { return typeof value } var value }
function twice() { var same = 1; function same() {} return typeof same }
log(finals(), hoists(), twice());

async function divides(x) { return 8/await x }
async function* stream() {
  try { for (let i = 0; ; i++) log('got', yield i) } catch (error) { yield error } finally { await 0; log('closed') }
}
async function* returns() { try { return 0, Promise.reject('refused') } catch (error) { yield error } }
async function loops() {
  outer: inner: for await (const a of [1, 2, 3]) for await (const b of stream()) { if (a < 2) continue outer; if (b > 0) break inner }
  if (0) for await (const c of []) ; else log('else')
  let n = 0
  for await (const d of [1]) await n++
  [n].forEach(log.bind(null, 'asi'))
  const s = stream(); await s.next(); log((await s.throw('thrown')).value); await s.return();
  log((await returns().next()).value, await (async x => await await x)(6), { [await 'key']: 1 }.key);
}
const order = [];
Promise.resolve().then(() => order.push(1)).then(() => order.push(3)).then(() => order.push(5));
await (async () => { await 0; order.push(2); await 0; order.push(4) })();
log(order, await divides(2));
await loops();

const all = [Base, Shape, shape.field, curried, curried(1), sequence, empty, template, spread, finals, hoists, divides, stream, returns, loops,
  Shape.prototype[Symbol.iterator], Object.getOwnPropertyDescriptor(Shape.prototype, 'area').get, log.bind(null), Function.prototype.toString];
for (const each of all) log(each.name, each.length, Object.getOwnPropertyNames(each).sort(), each);
log(new Function(`return (${hoists})()`)(), JSON.stringify(Object.getOwnPropertyDescriptor(Function.prototype, 'toString')));
log(Reflect.ownKeys(globalThis).map(String).filter((name) => /jitscope/i.test(name)).length);

const deep = () =>
  (function inner() {
    return new Error().stack;
  })();
log(deep().replace(/:(\d+):\d+/g, ':$1'));
