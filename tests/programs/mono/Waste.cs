// Runs 24 rounds that each end in a minor collection. Only every twelfth is followed by a full one.
using System;
using System.Runtime.CompilerServices;

class Batched { public long a, b, c, d, e, f; }  // Promoted, and dropped in the next round.
class Cached { public long a, b; }               // Promoted, and dropped four rounds later.
class Scratch { public long a; }                 // Dropped at once.
class Kept { }                                   // Never dropped.
class Receipt { }

static class Waste {
  static readonly object[] batch = new object[500], kept = new object[24];
  static readonly object[][] cache = { new object[50], new object[50], new object[50], new object[50] };
  static object sink;

  [MethodImpl(MethodImplOptions.NoInlining)]
  static void Fill() { for (int i = 0; i < batch.Length; i++) batch[i] = new Batched(); }

  [MethodImpl(MethodImplOptions.NoInlining)]
  static void Flush() {
    sink = new Receipt(); // the batch is dropped after this
    Array.Clear(batch, 0, batch.Length);
  }

  [MethodImpl(MethodImplOptions.NoInlining)]
  static void Refresh(object[] entries) { for (int i = 0; i < entries.Length; i++) entries[i] = new Cached(); }

  [MethodImpl(MethodImplOptions.NoInlining)]
  static void Churn() { for (int i = 0; i < 200; i++) sink = new Scratch(); }

  static void Main() {
    for (int round = 0; round < 24; round++) {
      Fill();
      Refresh(cache[round % 4]);
      kept[round] = new Kept();
      Churn();
      GC.Collect(0);
      Flush();
      if (round % 12 == 11) GC.Collect();
    }
  }
}
