// A thousand threads, four at a time, that each work for a moment.
using System;
using System.Linq;
using System.Threading;

public static class Threads {
  static long Brief(int seed) {
    long sum = seed;
    for (int i = 0; i < 500000; i++) sum = sum * 7 ^ i;
    return sum & 0xffff;
  }

  static void Main() {
    var sums = new long[1000];
    for (int first = 0; first < sums.Length; first += 4) {
      var threads = Enumerable.Range(first, 4).Select(n => new Thread(() => sums[n] = Brief(n))).ToList();
      threads.ForEach(thread => thread.Start());
      threads.ForEach(thread => thread.Join());
    }
    Console.WriteLine(sums.Sum());
  }
}
