// Threads that allocate hard, throw, fault, make code and come and go. Prints a checksum.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Linq.Expressions;
using System.Threading;

public static class Stress {
  static long Churn(int seed) {
    var kept = new Dictionary<int, string>();
    long sum = 0;
    for (int i = 0; i < 40000; i++) {
      kept[i % 5000] = new string('x', i % 200) + i;
      try {
        if (i % 100 == 0) throw new InvalidOperationException(i.ToString());
        sum += (i % 501 == 0 ? null : kept[i % 5000]).Length;
      } catch (InvalidOperationException error) {
        sum += error.Message.Length;
      } catch (NullReferenceException) {
        sum++;
      }
      if (i % 4000 == 0) sum += Expression.Lambda<Func<int>>(Expression.Constant(i + seed)).Compile()();
      if (i % 20000 == 0) GC.Collect();
    }
    return sum;
  }

  static void Main() {
    var sums = new long[6];
    for (int first = 0; first < sums.Length; first += 3) {
      var threads = Enumerable.Range(first, 3).Select(n => new Thread(() => sums[n] = Churn(n))).ToList();
      threads.ForEach(thread => thread.Start());
      threads.ForEach(thread => thread.Join());
    }
    Console.WriteLine(string.Join(",", sums));
  }
}
