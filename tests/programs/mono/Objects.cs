// Allocates known numbers of objects with known fates.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

class Small { public long a, b, c; }
class Short { public long a; }
class Medium { public long a; }
class Immortal { public long a; }
class Answer { public long[] text = new long[200]; }
class Audit { public long a, b, c; }
class Revived { ~Revived() { lock (Objects.kept) Objects.kept.Add(this); } }

static class Objects {
  public static readonly List<object> kept = new List<object>();
  static readonly object[] sink = new object[64];
  static readonly object[][] mediums = new object[6][];

  [MethodImpl(MethodImplOptions.NoInlining)]
  static void makeSmall(int count) {
    for (int i = 0; i < count; i++) sink[i & 63] = new Small(); // The line of small objects.
  }

  [MethodImpl(MethodImplOptions.NoInlining)]
  static void makeLarge(int count, int length) {
    for (int i = 0; i < count; i++) sink[i & 63] = new long[length];
  }

  [MethodImpl(MethodImplOptions.NoInlining)]
  static void audit() {
    for (int i = 0; i < 20; i++) kept.Add(new Audit());
  }

  static object[] Make(Func<object> make, int count) {
    var list = new object[count];
    for (int i = 0; i < count; i++) list[i] = make();
    return list;
  }

  // Mono scans stacks conservatively, so what is to die must never be on one that lasts.
  static void OnThreads(int count, Action action) {
    var threads = Enumerable.Range(0, count).Select(_ => new Thread(() => action())).ToList();
    threads.ForEach(thread => thread.Start());
    threads.ForEach(thread => thread.Join());
  }

  static void Lives() {
    for (int round = 0; round < 15; round++) {
      OnThreads(1, () => {
        Make(() => new Short(), 5000);
        mediums[round % 6] = round < 9 ? Make(() => new Medium(), 5000) : null;
        if (round < 9) kept.Add(Make(() => new Immortal(), 5000));
        if (round >= 5) mediums[(round - 5) % 6] = null;
      });
      GC.Collect();
    }
  }

  static void Serve(bool leaks) {
    var cache = new Answer[500];
    for (int request = 1; request <= 6000; request++) {
      cache[request % 500] = new Answer();
      if (leaks) audit();
      if (request % 1500 == 0) GC.Collect();
    }
  }

  static void Exact() {
    OnThreads(1, () => {
      for (int i = 0; i < 100; i++) GCHandle.Alloc(new byte[1000 + i], GCHandleType.Pinned);
      Make(() => new Revived(), 300);
      kept.Add(Make(() => new Immortal(), 7000));
    });
    OnThreads(4, () => makeSmall(100001));
    makeLarge(77, 2000);
    Array.Clear(sink, 0, sink.Length);
    for (int i = 0; i < 3; i++) {
      GC.Collect();
      GC.WaitForPendingFinalizers();
    }
  }

  static void Main(string[] args) {
    if (args[0] == "counts") {
      makeSmall(4000000);
      makeLarge(40000, 496);
    }
    if (args[0] == "lives") Lives();
    if (args[0] == "exact") Exact();
    if (args[0] == "leak" || args[0] == "tight") Serve(args[0] == "leak");
  }
}
