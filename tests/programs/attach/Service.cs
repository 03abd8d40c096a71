// Prints "ready" when its code is compiled, and answers each line of input with "alive" and its count of rounds.
//
//   split: 60/30/10 by a count of equal steps
//   sort:  works in mscorlib, which is compiled ahead of time, and keeps 5,000 Sessions
//   load:  threads are in collections, in malloc and in system calls; dynamic methods and domains come and go
using System;
using System.Collections.Generic;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

public class Session {
  public int Id;
}

public static class Service {
  static readonly List<Session> sessions = new List<Session>();
  static readonly object[] kept = new object[50000];
  static int sink = 1;
  static int rounds;

  [MethodImpl(MethodImplOptions.NoInlining)]
  static int Sixty(int x) {
    for (int i = 0; i < 6000; i++) x = x * 1103515245 + 12345; // The line of Sixty.
    return x;
  }

  [MethodImpl(MethodImplOptions.NoInlining)]
  static int Thirty(int x) {
    for (int i = 0; i < 3000; i++) x = x * 1103515245 + 12345;
    return x;
  }

  [MethodImpl(MethodImplOptions.NoInlining)]
  static int Ten(int x) {
    for (int i = 0; i < 1000; i++) x = x * 1103515245 + 12345;
    return x;
  }

  static void Split() => sink = Ten(Thirty(Sixty(sink)));

  static void Sort() {
    var words = new string[200];
    for (int i = 0; i < words.Length; i++) words[i] = (i * 7919 % 1000).ToString();
    Array.Sort(words, StringComparer.Ordinal);
  }

  static void Allocate() {
    for (int i = 0; i < kept.Length; i++) kept[i] = new int[i % 30];
    Marshal.FreeHGlobal(Marshal.AllocHGlobal(1000));
    if (rounds % 20 == 0) GC.Collect();
  }

  static void Emit() {
    var method = new DynamicMethod("Made", typeof(int), Type.EmptyTypes);
    ILGenerator il = method.GetILGenerator();
    int expected = rounds;
    il.Emit(OpCodes.Ldc_I4, expected);
    il.Emit(OpCodes.Ret);
    if (((Func<int>)method.CreateDelegate(typeof(Func<int>)))() != expected) Environment.Exit(1);
    Thread.Sleep(1);
  }

  static void UseDomain() {
    AppDomain domain = AppDomain.CreateDomain("guest");
    domain.DoCallBack(Split);
    AppDomain.Unload(domain);
    Thread.Sleep(20);
  }

  static void Repeat(Action step) {
    step();
    new Thread(() => {
      for (;; Interlocked.Increment(ref rounds)) step();
    }) { IsBackground = true }.Start();
  }

  public static void Main(string[] arguments) {
    // The collector takes any stale word on a stack for a reference, so the thread must be gone.
    var filler = new Thread(() => {
      for (int i = 0; i < 5000; i++) sessions.Add(new Session { Id = i });
    });
    filler.Start();
    filler.Join();
    if (arguments[0] == "split") Repeat(Split);
    if (arguments[0] == "sort") Repeat(Sort);
    if (arguments[0] == "load") Array.ForEach(new Action[] { Allocate, Emit, UseDomain }, Repeat);
    while (Volatile.Read(ref rounds) < 100) Thread.Sleep(1);
    Console.WriteLine("ready");
    while (Console.ReadLine() != null) Console.WriteLine("alive " + rounds);
  }
}
