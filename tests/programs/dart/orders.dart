// A hot pipeline of small functions that the JIT inlines. A comment marks where each type is made.
class Item { int id = 0, price = 0; }
class Order { Order(this.item); Item item; int total = 0; }
class Receipt { Receipt(this.order); Order order; }

final recent = List<Object?>.filled(256, null);
var slot = 0;

int checksum(int n) => n * 31 & 0xffff;

Item pick() {
  return Item(); // Item
}

Order place(Item item) {
  return Order(item); // Order
}

Receipt confirm(Order order) {
  return Receipt(order); // Receipt
}

void handle(int n) {
  final order = place(pick());
  order.total = checksum(n);
  recent[slot++ & 255] = confirm(order);
}

void main() {
  for (var n = 0; n < 3000000; n++) handle(n);
}
