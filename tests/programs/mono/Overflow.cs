// Overflows its stack and catches that, several times on each of two threads.
using System;
using System.Threading;

class Overflow {
  static int Descend(int depth) { return Descend(depth + 1) + 1; }

  // The sum is kept in a register that each exception must restore.
  static void Survive() {
    int sum = 0;
    for (int round = 1; round <= 3; round++) {
      try {
        Descend(0);
      } catch (StackOverflowException) {
        sum += round;
      }
    }
    Console.WriteLine(sum);
  }

  static void Main() {
    Survive();
    var thread = new Thread(Survive, 512 << 10);
    thread.Start();
    thread.Join();
  }
}
