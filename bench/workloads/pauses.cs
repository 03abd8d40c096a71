// Holds a heap of that many MB, and spins. For each line of input, it prints its longest pause since the last, in ms.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Threading;

class Pauses {
  static readonly List<object> held = new List<object>();
  static long longest;

  static void Main(string[] words) {
    while (GC.GetTotalMemory(false) < long.Parse(words[0]) * 1000000) {
      for (int id = 0; id < 50000; id++) held.Add(Tuple.Create(id, "user " + id));
    }
    new Thread(() => {
      while (Console.ReadLine() != null) Console.WriteLine(Interlocked.Exchange(ref longest, 0) * 1000.0 / Stopwatch.Frequency);
      Environment.Exit(0);
    }).Start();
    for (long last = Stopwatch.GetTimestamp(), time; ; last = time) {
      time = Stopwatch.GetTimestamp();
      if (time - last > longest) longest = time - last;
    }
  }
}
