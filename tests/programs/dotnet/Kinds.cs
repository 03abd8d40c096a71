// Does one kind of work that is particular to .NET, chosen by its argument.
using System;
using System.Collections;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Reflection.Emit;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;
using System.Threading;

class Node { public Node next; public long a, b; }

public static class Kinds {
  static readonly Node[] kept = new Node[200000];
  static long turn;

  public static long Spin() {
    long sum = 1;
    for (int i = 0; i < 100000; i++) sum = sum * 33 + i;  // hot in Spin
    return sum;
  }

  // It is called once, so it gets optimized code only in the middle of its loop.
  static void LongLoop() {
    for (int i = 0; i < 100000000; i++) Burn.Sink = Burn.Sink * 33 + i;
  }

  static long Sort() {
    int[] numbers = new int[20000];
    new Random(1).NextBytes(System.Runtime.InteropServices.MemoryMarshal.AsBytes(numbers.AsSpan()));
    Array.Sort(numbers);
    return numbers[0];
  }

  static Func<long> Emit() {
    var method = new DynamicMethod("Emitted", typeof(long), Type.EmptyTypes);
    var code = method.GetILGenerator();
    code.Emit(OpCodes.Call, typeof(Kinds).GetMethod("Spin"));
    code.Emit(OpCodes.Neg);
    code.Emit(OpCodes.Ret);
    return method.CreateDelegate<Func<long>>();
  }

  // These have small frames of several shapes, so many samples land in prologues, epilogues and stubs.
  interface IStep { long Step(long value); }
  class Leaf : IStep { public long Step(long value) => value + 1; }
  class Link : IStep {
    public IStep next;
    public long Step(long value) => next.Step(value) ^ next.Step(value + 1);
  }
  class Jump : IStep {
    public IStep next;
    public long Step(long value) => next.Step(next.Step(value));
  }

  static long Calls() {
    IStep step = new Leaf();
    for (int i = 0; i < 6; i++) step = new Link { next = new Jump { next = step } };
    return step.Step(1);
  }

  [MethodImpl(MethodImplOptions.NoInlining)]
  static long Churn() {
    for (int i = 0; i < 100000; i++) kept[turn++ * 7919 % kept.Length] = new Node();
    return 0;
  }

  static void Collect() {
    while (GC.GetGCMemoryInfo(GCKind.Background).Index == 0) {
      Churn();
      GC.Collect(0);
      GC.Collect(2, GCCollectionMode.Forced, blocking: false);
    }
    for (int i = 0; i < 3; i++) GC.Collect();
    Console.WriteLine($"{GC.CollectionCount(0) - GC.CollectionCount(2)} {GC.CollectionCount(2)} {GCSettings.LatencyMode}");
  }

  [MethodImpl(MethodImplOptions.NoInlining)]
  static WeakReference RunInOwnContext() {
    var context = new AssemblyLoadContext(null, isCollectible: true);
    var kinds = context.LoadFromStream(File.OpenRead(typeof(Kinds).Assembly.Location)).GetType("Kinds");
    Burn.For(20, kinds.GetMethod("Spin").CreateDelegate<Func<long>>());
    context.Unload();
    return new WeakReference(context);
  }

  static void Unload() {
    for (int i = 0; i < 10; i++) {
      for (var context = RunInOwnContext(); context.IsAlive; GC.WaitForPendingFinalizers()) GC.Collect();
    }
  }

  static void Note() {}
  static void After() {}
  static bool Filter() => false;
  static void Throw(int depth) {
    try {
      if (depth == 0) throw new InvalidOperationException();
      Throw(depth - 1);
    } catch (InvalidOperationException) when (depth == 2) {
      throw new ArgumentException();
    } catch (ArgumentException) when (depth == 4) {
      throw;
    } catch (ArgumentException) when (depth == 6) {
      After();
    } catch (Exception) when (Filter()) {
    } finally {
      try { Fault(null); } catch (NullReferenceException) { Note(); }
    }
    After();
  }
  [MethodImpl(MethodImplOptions.NoInlining)]
  static int Fault(string text) => text.Length;
  static long Faults() {
    for (int i = 0; i < 50; i++) try { Fault(null); } catch (NullReferenceException) {}
    return 0;
  }
  static void Replace() { try { Fault(null); } finally { throw new ArgumentException(); } }
  static long Countdown(long left) => left == 0 ? 0 : Countdown(left - 1);
  static long Forward(long left) => Countdown(left);
  static double Mix(long a, long b, long c, long d, long e, long f, double g, double h) => a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + g / h;

  static void Throws() {
    double sum = 0;
    for (int i = 0; i < 10; i++) {
      Throw(7);
      try { Replace(); } catch (SystemException) { Note(); }
    }
    for (int i = 0; i < 100000; i++) sum += Forward(5) + Mix(i, 1, 2, 3, 4, 5, 6, 4);
    Console.WriteLine(sum);
  }

  static void Describe() {
    var variables = Environment.GetEnvironmentVariables().Cast<DictionaryEntry>().Select(entry => $"{entry.Key}={entry.Value}");
    Console.WriteLine(string.Join("\n", variables.OrderBy(text => text)));
    Console.WriteLine($"{Environment.GetEnvironmentVariable("CORECLR_NOTIFICATION_PROFILERS")} {GCSettings.LatencyMode}");
  }

  // Prints a line, works until its input ends, and answers each line.
  static void Serve() {
    new Thread(() => {
      for (;;) {
        Burn.For(6, Spin);
        Burn.For(3, Sort);
        Burn.Sink += Churn();
        Faults();
      }
    }) { IsBackground = true }.Start();
    Console.WriteLine("ready");
    while (Console.ReadLine() is string line) Console.WriteLine(line);
  }

  static int Main(string[] args) {
    switch (args[0]) {
      case "tiers": LongLoop(); Burn.For(200, Emit()); break;
      case "precompiled": Burn.For(300, Sort); break;
      case "calls": Burn.For(400, Calls); break;
      case "faults": Burn.For(300, Faults); break;
      case "spin": Burn.For(100, Spin); break;
      case "collect": Collect(); break;
      case "unload": Unload(); break;
      case "throws": Throws(); break;
      case "serve": Serve(); break;
      case "describe": Describe(); Burn.For(100, Spin); break;
      case "child": Describe(); Process.Start(Environment.ProcessPath, new[] { typeof(Kinds).Assembly.Location, "describe" }).WaitForExit(); return 3;
    }
    return 0;
  }
}
