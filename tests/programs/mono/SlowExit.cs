// Mono takes a while to shut down: it waits for a background thread that is slow to abort.
using System;
using System.Threading;

public static class SlowExit {
  static void Main(string[] args) {
    var started = new ManualResetEvent(false);
    new Thread(() => {
      try {
        started.Set();
        Thread.Sleep(Timeout.Infinite);
      } finally {
        Thread.Sleep(200);
      }
    }) { IsBackground = true }.Start();
    started.WaitOne();
    Thread.Sleep(100);
    Console.WriteLine($"the next thread is number {new Thread(() => {}).ManagedThreadId}");
    if (args[0] == "exit") Environment.Exit(0);
  }
}
