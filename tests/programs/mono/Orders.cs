// A hot pipeline of small methods that the JIT inlines. A comment marks where each type is made.
class Item { public int id = 1; }
class Order { public Item item; public int total; }
class Receipt { public Order order; }

static class Orders {
  static readonly object[] recent = new object[256];
  static int slot;

  static int checksum(int n) { return n * 31 & 0xffff; }

  static Item pick() {
    return new Item(); // Item
  }

  static Order place(Item item) {
    return new Order { item = item }; // Order
  }

  static Receipt confirm(Order order) {
    return new Receipt { order = order }; // Receipt
  }

  static void handle(int n) {
    var order = place(pick());
    order.total = checksum(n);
    recent[slot++ & 255] = confirm(order);
  }

  static void Main() {
    for (int n = 0; n < 1000000; n++) handle(n);
  }
}
