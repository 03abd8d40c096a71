const { Cart, total } = require('../src/cart');

test('a large cart has a total', () => {
  const cart = new Cart();
  for (let i = 0; i < 100000; i++) cart.add(10);
  expect(total(cart)).toBe(1200000);
});
