// The server of docs/tutorials/slow-endpoint.md. GET /orders is slow on purpose.
// usage: node server.mjs [PORT]
import http from 'node:http';

const customers = Array.from({ length: 5000 }, (_, i) => ({ id: 1000 + i, name: `Customer ${i}` }));
const orders = Array.from({ length: 500 }, (_, i) => ({ id: i, customerId: 1000 + ((i * 37) % 5000), cents: 99 * i }));

/** @param {number} id */
function findCustomer(id) {
  for (const customer of customers) {
    if (customer.id === id) return customer;
  }
}

function listOrders() {
  const rows = [];
  for (const order of orders) {
    const customer = findCustomer(order.customerId);
    rows.push({ id: order.id, customer: customer?.name, total: (order.cents / 100).toFixed(2) });
  }
  return JSON.stringify(rows);
}

const server = http.createServer(function handleRequest(request, response) {
  if (request.url !== '/orders') return response.writeHead(404).end();
  response.writeHead(200, { 'content-type': 'application/json' }).end(listOrders());
});

server.listen(Number(process.argv[2] ?? 8377), '127.0.0.1', () => {
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  console.log(`listening on http://127.0.0.1:${port}`);
});
