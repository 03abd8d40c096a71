// Does the same work near the root of the stack and 3,000 calls deep, in turn.
public class Depths {
  static long work() {
    long sum = 1;
    for (int i = 0; i < 10_000_000; i++) sum = sum * 33 ^ i;
    return sum;
  }

  static long descend(int depth) {
    return depth == 0 ? work() : descend(depth - 1) + 1;
  }

  static long shallow() {
    return descend(1) + 1;
  }

  static long deep() {
    return descend(3000) + 1;
  }

  public static void main(String[] arguments) {
    for (int round = 0; round < 60; round++) Burn.sink += shallow() + deep();
  }
}
