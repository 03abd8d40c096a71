// A transformer moves these functions to other lines.


const taxed = cents => Math.round(cents * 1.2);

class Cart { items = []; add(cents) { this.items.push(cents); } }

function total(cart) {
  const prices = cart.items;
  return prices.map((cents) => taxed(cents))
    .reduce(function sum(left, right) { return left + right; }, 0);
}


async function checkOut(cart) { await null; if (cart.items.length === 0) throw new RangeError('empty'); return total(cart); }

function unused() {}

module.exports = { Cart, checkOut, total, unused };
