// Builds one holder of each class, and prints its pid. After a line of input it drops them one by one, and prints
// the bytes that Mono then no longer counts.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using static Dropped;

class Value { public object key; public byte[] data = Payload(); }
class Resource { public byte[] data = Payload(); ~Resource() { } }
struct Pair { public long number; public object first, second; }

class Plain { object tree = Many(200, i => Tuple.Create(Many(1000, j => Tuple.Create(i, j)), shared)); }
class Strings {
  object own = Many(50, i => new string((char)('a' + i), 80000)).ToDictionary(text => text);
  // Mono never lets go of these.
  object interned = Many(50, i => string.Intern(new string((char)('A' + i), 40000)));
}
class Structs {
  object pairs = Many(25, i => new Pair { first = Payload(), second = shared });
  object[,] grid = new object[5, 5];
  public Structs() { for (int i = 0; i < 25; i++) grid[i / 5, i % 5] = Payload(); }
}
class WeakKeys {
  object[] own = Many(50, i => new object());
  public WeakKeys() { foreach (var key in own) table.Add(key, new Value { key = key }); }
}
class WeakTable {
  ConditionalWeakTable<object, Value> own = new ConditionalWeakTable<object, Value>();
  public WeakTable() { foreach (var key in keys) own.Add(key, new Value { key = key }); }
}
class WeakTargets {
  byte[][] targets = Many(50, i => Payload());
  public WeakTargets() {
    weak = targets.Select((target, i) => new WeakReference(target, i % 2 == 0)).ToArray();
    GCHandle.Alloc(targets[0], GCHandleType.Pinned);
    GCHandle.Alloc(targets[1], GCHandleType.Normal);
    GCHandle.Alloc(targets[2], GCHandleType.Weak);
  }
}
class Finalizable { object resources = Many(50, i => new Resource()); }
// Dead objects that have not been finalized yet also point to its data.
class SharedWithDead {
  byte[][] data = Many(50, i => Payload());
  public SharedWithDead() { foreach (var each in data) new Resource { data = each }; }
}

// Keeps the finalizer thread from getting on with its queue.
class Blocker { ~Blocker() { isBlocked.Set(); mayFinalize.WaitOne(); } }

static class Dropped {
  public static readonly ManualResetEvent isBlocked = new ManualResetEvent(false), mayFinalize = new ManualResetEvent(false);
  // These outlive the holders.
  public static readonly object[] keys = Many(50, i => new object());
  public static readonly ConditionalWeakTable<object, Value> table = new ConditionalWeakTable<object, Value>();
  public static readonly byte[] shared = new byte[8 << 20];
  public static object weak;
  static object[] live;

  public static byte[] Payload() => new byte[160000];
  public static T[] Many<T>(int count, Func<int, T> make) => Enumerable.Range(0, count).Select(make).ToArray();

  // Mono takes whatever looks like a pointer on a stack for a root, so this stack does not last.
  static void Aside(ThreadStart action) {
    var thread = new Thread(action);
    thread.Start();
    thread.Join();
  }

  static long SettledBytes() {
    for (int i = 0; i < 3; i++) {
      GC.Collect();
      GC.WaitForPendingFinalizers();
    }
    return GC.GetTotalMemory(false);
  }

  static void Main() {
    do {
      Aside(() => new Blocker());
      GC.Collect();
    } while (!isBlocked.WaitOne(100));
    Aside(() => live = new object[] { new Plain(), new Strings(), new Structs(), new WeakKeys(), new WeakTable(), new WeakTargets(), new Finalizable(), new SharedWithDead() });
    Console.WriteLine(System.IO.File.ReadAllText("/proc/self/stat").Split(' ')[0]);
    Console.ReadLine();
    mayFinalize.Set();
    var freed = new List<string>();
    long before = SettledBytes();
    for (int i = 0; i < live.Length; i++) {
      string name = null;
      Aside(() => { name = live[i].GetType().Name; live[i] = null; });
      long after = SettledBytes();
      freed.Add($"\"{name}\":{before - after}");
      before = after;
    }
    Console.WriteLine("{" + string.Join(",", freed) + "}");
  }
}
