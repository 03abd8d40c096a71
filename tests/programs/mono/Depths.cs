// Does the same work near the root of the stack and 3,000 calls deep, in turn.
using System.Runtime.CompilerServices;

public static class Depths {
  static long Work() {
    long sum = 1;
    for (int i = 0; i < 10000000; i++) sum = sum * 33 + i;
    return sum;
  }

  static long Descend(int depth) => depth == 0 ? Work() : Descend(depth - 1) + 1;

  [MethodImpl(MethodImplOptions.NoInlining)]
  static long Shallow() => Descend(1) + 1;

  [MethodImpl(MethodImplOptions.NoInlining)]
  static long Deep() => Descend(3000) + 1;

  static void Main() {
    for (int round = 0; round < 40; round++) Burn.Sink += Shallow() + Deep();
  }
}
