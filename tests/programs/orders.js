// A hot pipeline of small functions that a JIT inlines, for Node and gjs. A comment marks where each type is made.
'use strict';

class Item { constructor(id, price) { this.id = id; this.price = price; } }
class Order { constructor(item) { this.item = item; this.total = 0; this.note = null; } }
class Message { constructor() { this.time = 0; } }
class Notice extends Message { constructor(order) { super(); this.order = order; } }
class Receipt extends Notice { constructor(order) { super(order); this.sum = order.total; } }
// V8 inlines a larger constructor in a later pass than a small one.
class Address {
  constructor(n) {
    this.street = n & 1023;
    this.floor = n & 7;
    this.zip = (n * 7) & 0xffff;
    this.country = n % 3;
  }
}
class Parcel extends Address { constructor(n) { super(n); this.weight = n & 63; this.size = n & 15; this.fee = n & 3; } }

const recent = new Array(256).fill(null);
let slot = 0;

function keep(value) {
  recent[slot++ & 255] = value;
  return value;
}

function checksum(n) {
  let sum = 0;
  for (let i = 0; i < 8; i++) sum = (sum * 31 + n + i) & 0xffff;
  return sum;
}

function pick(n) {
  const price = checksum(n);
  return keep(new Item(n, price)); // Item
}

function place(item) {
  const order = keep(new Order(item)); // Order
  order.total = checksum(item.price);
  return order;
}

function describe(order) {
  const total = order.total;
  const id = order.item.id;
  order.note = keep({ total, id }); // Object
  return checksum(total);
}

function confirm(order) {
  keep(new Receipt(order)); // Receipt
}

function route(n) {
  return keep(new Address(n)); // Address
}

function ship(n) {
  return keep(new Parcel(route(n).zip)); // Parcel
}

function remind(order) {
  keep(() => order.total); // Function
}

function split(order) {
  let left = order.total;
  for (let part = 0; part < 3; part++) {
    left >>= 1;
    keep([left, part]); // Array
  }
}

function handle(n) {
  const order = place(pick(n));
  if ((describe(order) + n) % 3 === 0) confirm(order);
  remind(order);
  split(order);
}

function serve(from) {
  for (let n = from; n < from + 1000; n++) handle(n);
}

function deliver(from) {
  for (let n = from; n < from + 1000; n++) ship(n);
}

for (let batch = 0; batch < (globalThis.process ? 400 : 60); batch++) {
  serve(1000 * batch);
  deliver(1000 * batch);
}
