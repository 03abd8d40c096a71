// Helpers for programs whose answer is known in CPU time, which other load on the machine does not change.
using System;
using System.Runtime.InteropServices;

public static class Burn {
  const int ThreadCpuClock = 3;

  [DllImport("libc")]
  static extern int clock_gettime(int clock, long[] time);

  static double CpuMs() {
    var time = new long[2];
    clock_gettime(ThreadCpuClock, time);
    return time[0] * 1e3 + time[1] / 1e6;
  }

  public static long Sink;

  // Calls `step` until the thread has used `ms` more.
  public static void For(double ms, Func<long> step) {
    for (double end = CpuMs() + ms; CpuMs() < end;) Sink += step();
  }
}
