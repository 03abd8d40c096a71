// Runs each Late method while the thread that compiled it is held up by hosts/slow_compiler.c.
using System;
using System.IO;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Threading;

class Small { public long a = 1; }

static class Race {
  public static object sink;

  [MethodImpl(MethodImplOptions.NoInlining)]
  static long LateSpin(int count) {
    long sum = 0;
    for (int i = 0; i < count; i++) sum = sum * 7 ^ i;
    return sum;
  }

  [MethodImpl(MethodImplOptions.NoInlining)]
  static void LateMake(int count) {
    for (int i = 0; i < count; i++) sink = new Small(); // The line of small objects.
  }

  [MethodImpl(MethodImplOptions.NoInlining)]
  static void Spin() { Burn.For(300, () => LateSpin(1000000)); }

  [MethodImpl(MethodImplOptions.NoInlining)]
  static void Make() { LateMake(5000); }

  static void WhileCompiled(string name, Action use) {
    var method = typeof(Race).GetMethod(name, BindingFlags.NonPublic | BindingFlags.Static);
    var compiler = new Thread(() => method.MethodHandle.GetFunctionPointer());
    compiler.Start();
    while (!File.Exists(name)) Thread.Sleep(1);
    use();
    File.Delete(name);
    compiler.Join();
  }

  static void Main() {
    WhileCompiled("LateSpin", Spin);
    WhileCompiled("LateMake", Make);
  }
}
