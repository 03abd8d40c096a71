// Ends after a given time, while its threads are busy: SuddenEnd.exe return|exit|throw MILLISECONDS
using System;
using System.Threading;

public static class SuddenEnd {
  sealed class Finalized {
    ~Finalized() { kept[0] = new object(); }
  }

  static readonly object[] kept = new object[2000];

  static void Churn(int milliseconds) {
    for (int i = 0, start = Environment.TickCount; Environment.TickCount - start < milliseconds; i++) {
      kept[i % kept.Length] = i % 100 == 0 ? new Finalized() : (object)new string('x', i % 300);
      if (i % 10 == 0) new Thread(() => {});  // Each is a root.
      if (i % 20000 == 19999) GC.Collect();
    }
  }

  static Thread Start(ThreadStart body) {
    var thread = new Thread(body) { IsBackground = true };
    thread.Start();
    return thread;
  }

  static void Main(string[] args) {
    Start(() => Churn(int.MaxValue));
    var chain = Start(() => {
      for (int start = Environment.TickCount; Environment.TickCount - start < int.Parse(args[1]);) Start(() => Churn(5)).Join();
    });
    chain.Join();
    Console.WriteLine("ending");
    if (args[0] == "exit") Environment.Exit(3);
    if (args[0] == "throw") throw new InvalidOperationException("the end");
  }
}
