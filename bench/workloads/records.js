// For gjs: builds, serialises, sorts and indexes many small objects.
class Order {
  /** @param {number} number */
  constructor(number) {
    this.number = number;
    this.customer = `customer ${(number * 7919) % 3001}`;
    this.items = [number % 5, number % 13];
  }
}

/** @param {number} count */
function makeOrders(count) {
  const orders = [];
  for (let number = 0; number < count; number++) orders.push(new Order(number));
  return orders;
}

/** @param {Order[]} orders */
function byCustomer(orders) {
  const index = new Map();
  for (const order of orders) index.set(order.customer, order);
  return index;
}

function report() {
  /** @type {Order[]} */
  const orders = JSON.parse(JSON.stringify(makeOrders(3000)));
  orders.sort((a, b) => (a.customer < b.customer ? -1 : 1));
  return byCustomer(orders).size + orders.filter((order) => /3$/.test(order.customer)).length;
}

let total = 0;
for (let round = 0; round < 200; round++) total += report();
print(total);
