// Drops objects in many ways. For each Probe it prints the way, and how many Probes had been made when it was
// dropped, which is the number of the last one at whose birth it was reachable.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

class Probe {
  public static int Count;
  public readonly int Number;
  public Probe Next;
  public Probe() { Number = ++Count; }
}

struct Pair {
  public long Address;
  public Probe Value;
}

struct Nested<T> {
  public int Tag;
  public Pair Inner;
  public T Other;
}

class Holder {
  public Probe Field;
  public Nested<Probe> Nested;
  public long Address;
}

static class Lifetimes {
  const MethodImplOptions Call = MethodImplOptions.NoInlining;
  const int Rounds = 200;

  static readonly string[] ways = new string[100000];
  static readonly int[] drops = new int[100000];
  static readonly Random random = new Random(7);
  static readonly Holder holder = new Holder();
  static readonly Probe[] array = new Probe[3000];
  static readonly Probe[] nulls = new Probe[8];
  static readonly Probe[,] grid = new Probe[3, 3];
  static readonly Pair[] pairs = new Pair[5];
  static readonly List<Probe> list = new List<Probe>();
  static readonly Dictionary<int, Probe> dictionary = new Dictionary<int, Probe>();
  static readonly ConditionalWeakTable<Holder, Probe> table = new ConditionalWeakTable<Holder, Probe>();
  static readonly FieldInfo field = typeof(Holder).GetField("Field");
  static Probe global;
  [ThreadStatic] static Probe local;
  static Holder key;
  static GCHandle handle;
  static WeakReference weak;
  static Func<Probe> closure;
  static byte[] garbage;

  // Lets the clock run, and now and then the collector.
  [MethodImpl(Call)]
  static void Wait() {
    for (int left = 1 + random.Next(4); left > 0; left--) Tick();
    garbage = new byte[random.Next(4000)];
    if (random.Next(150) == 0) GC.Collect(random.Next(2));
  }

  [MethodImpl(Call)]
  static void Tick() { new Probe(); }

  [MethodImpl(Call)]
  static void Case(string way, Action hold, Action drop) {
    int first = Probe.Count + 1;
    hold();
    int last = Probe.Count;
    Wait();
    drop();
    Dropped(way, first, last);
    Wait();
  }

  static void Dropped(string way, int first, int last) {
    for (int number = first; number <= last; number++) {
      ways[number] = way;
      drops[number] = Probe.Count;
    }
  }

  [MethodImpl(Call)]
  static void Set(ref Probe place, Probe value) { place = value; }

  [MethodImpl(Call)]
  static void KeepInLocal() {
    var probe = new Probe();
    Wait();
    Dropped("local", probe.Number, probe.Number);
  }

  static Probe Cycle() {
    var first = new Probe { Next = new Probe { Next = new Probe() } };
    first.Next.Next.Next = first;
    return first;
  }

  // A number that looks like a reference holds nothing.
  static void KeepAddress() {
    var probe = holder.Field = new Probe();
    TypedReference reference = __makeref(probe);
    unsafe { holder.Address = pairs[1].Address = **((long**)&reference + 1); }
  }

  static void Round() {
    int index = random.Next(array.Length - 8);
    Case("field", () => holder.Field = new Probe(), () => holder.Field = null);
    Case("static", () => global = new Probe(), () => global = null);
    Case("thread static", () => local = new Probe(), () => local = null);
    Case("array", () => array[index] = new Probe(), () => array[index] = null);
    Case("matrix", () => grid[2, 1] = new Probe(), () => grid[2, 1] = null);
    Case("struct", () => holder.Nested.Inner.Value = new Probe(), () => holder.Nested = default(Nested<Probe>));
    Case("generic struct", () => holder.Nested.Other = new Probe(), () => holder.Nested.Other = null);
    Case("array of structs", () => pairs[3].Value = new Probe(), () => pairs[3] = pairs[4]);
    Case("by ref", () => Set(ref array[index], new Probe()), () => Set(ref array[index], null));
    Case("Array.Copy", () => array[index + 5] = new Probe(), () => Array.Copy(nulls, 0, array, index, 8));
    Case("Array.Clear", () => array[index + 2] = new Probe(), () => Array.Clear(array, index, 8));
    Case("Interlocked", () => Interlocked.CompareExchange(ref global, new Probe(), null), () => Interlocked.Exchange(ref global, null));
    Case("reflection", () => field.SetValue(holder, new Probe()), () => field.SetValue(holder, null));
    Case("List", () => list.Add(new Probe()), () => list.RemoveAt(0));
    Case("Dictionary", () => dictionary[index] = new Probe(), () => dictionary.Remove(index));
    Case("cycle", () => global = Cycle(), () => global = null);
    Case("closure", () => { var probe = new Probe(); closure = () => probe; }, () => closure = null);
    Case("handle", () => handle = GCHandle.Alloc(new Probe()), () => handle.Free());
    Case("handle target", () => { handle = GCHandle.Alloc(null); handle.Target = new Probe(); }, () => handle.Target = null);
    Case("weak", () => weak = new WeakReference(global = new Probe()), () => global = null);
    Case("ephemeron key", () => table.Add(key = new Holder(), new Probe()), () => key = null);
    Case("ephemeron entry", () => table.Add(holder, new Probe()), () => table.Remove(holder));
    Case("address", KeepAddress, () => holder.Field = null);
    handle.Free();
    KeepInLocal();
    Wait();
  }

  static void Main() {
    for (int round = 0; round < Rounds; round++) Round();
    global = new Probe();
    for (int number = 1; number <= Probe.Count; number++) {
      if (ways[number] != null) Console.WriteLine(number + "," + drops[number] + "," + ways[number]);
    }
  }
}
