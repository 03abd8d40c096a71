const { Cart, checkOut } = require('../src/cart');

// The runner finds each of these snapshots by its column, and writes it into this file.
test('a small cart has a total', async () => { const cart = new Cart(); cart.add(5); expect(await checkOut(cart)).toMatchInlineSnapshot(); });
test('an empty cart is refused', () => expect(checkOut(new Cart())).rejects.toThrowErrorMatchingInlineSnapshot());
test('a function has its text', () => expect(`${checkOut}`.length).toMatchInlineSnapshot());
