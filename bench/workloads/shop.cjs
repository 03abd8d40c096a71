// usage: shop.cjs SNAPSHOT CUSTOMERS. Writes a snapshot of a heap with a large map, closures, cycles, shared objects
// and a long list.
'use strict';

const count = Number(process.argv[3]);

/** @type {(number: number, limit: number) => number} */
const scatter = (number, limit) => (Math.imul(number, 0x9e3779b1) >>> 0) % limit;

class Article {
  /** @param {number} number */
  constructor(number) {
    this.title = `article ${number}`;
    this.shelves = [`aisle ${number % 89}`, `row ${number % 11}`];
  }
}

const articles = Array.from({ length: Math.ceil(count / 12) }, (_, number) => new Article(number));

class Customer {
  /**
   * @param {number} number
   * @param {Customer | undefined} referrer
   */
  constructor(number, referrer) {
    this.login = `customer ${number}`;
    this.referrer = referrer;
    this.basket = [0, 1, 2].map((slot) => ({ owner: this, article: articles[scatter(3 * number + slot, articles.length)], slot }));
    this.greet = () => `${this.login} ${number}`;
  }
}

class Sessions {
  /** @type {Map<number, Customer>} */
  open = new Map();
}

const sessions = new Sessions();
/** @type {object | null} */
let log = null;
for (let number = 0; number < count; number++) {
  sessions.open.set(number, new Customer(number, sessions.open.get(scatter(number, number + 1))));
  if (number % 3 === 0) log = { earlier: log };
}
Object.assign(globalThis, { shop: { sessions, articles, log } });
require('node:v8').writeHeapSnapshot(process.argv[2]);
