// Spends time in each kind of method and frame. Prints a stack trace.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

namespace Zoo {
  public class Cage<T> {
    public class Door {
      public static long Open<U>() { return Shapes.Spin(); }
    }
  }

  public static class Shapes {
    delegate int Compare(IntPtr left, IntPtr right);

    [DllImport("libc")]
    static extern void qsort(int[] items, long count, long size, Compare compare);

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static long Spin() {
      long sum = 1;
      for (int i = 0; i < 50000; i++) sum = sum * 33 + i;
      return sum;
    }

    static int CalledBack(IntPtr left, IntPtr right) {
      Burn.For(150, Spin);
      return 0;
    }

    static IEnumerable<long> Iterate() {
      Burn.For(100, Spin);
      yield return 1;
    }

    static async Task Await() {
      await Task.Yield();
      Burn.For(100, Spin);
    }

    static void InFinally() {
      try {
        throw new InvalidOperationException("thrown");
      } finally {
        Burn.For(100, Spin);
      }
    }

    [StructLayout(LayoutKind.Sequential, Size = 60000)]
    struct Large {
      public long First;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Touch(ref Large large) { return large.First + Spin(); }

    static long LargeFrame() {
      var large = new Large();
      return Touch(ref large);
    }

    static void Sleeps() { Thread.Sleep(300); }

    static void Main() {
      Burn.For(50, Cage<string>.Door.Open<object>);
      Burn.For(50, Cage<int>.Door.Open<double>);
      Burn.For(100, () => Spin() + 1);
      Burn.For(100, LargeFrame);
      qsort(new int[2], 2, 4, CalledBack);
      foreach (long item in Iterate()) Burn.Sink += item;
      Await().Wait();
      var thread = new Thread(() => Burn.For(100, Spin)) { Name = "a worker with a long name" };
      thread.Start();
      thread.Join();
      Sleeps();
      for (int i = 0; i < 3; i++) GC.Collect(0);
      for (int i = 0; i < 2; i++) GC.Collect();
      try {
        InFinally();
      } catch (InvalidOperationException error) {
        Console.WriteLine(error);
      }
    }
  }
}
