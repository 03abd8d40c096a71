// As calls.js.
static class Calls {
  static int Next(int x) { return (x * 31 + 7) & 0xffff; }

  static int Spin() {
    int x = 0;
    for (int i = 0; i < 10000; i++) x = Next(x);
    return x;
  }

  static void Main() {
    for (int i = 0; i < 3000; i++) Spin();
  }
}
