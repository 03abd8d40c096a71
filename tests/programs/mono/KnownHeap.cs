// Holds 1,234 Sessions in a field called `forgotten`. With `serve` it adds 1,000 for each line that it reads.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading;

class Session { public string name = string.Join(" ", "one", "of many"); }
class Registry { public List<Session> forgotten { get; } = new List<Session>(); }
class Key { }
class Value { public Key key; }
class Garbage { }
class Holder { public Key theKey = new Key(); }

static class KnownHeap {
  static readonly Registry registry = new Registry();
  static readonly Holder holder = new Holder();
  static readonly ConditionalWeakTable<object, object> table = new ConditionalWeakTable<object, object>();

  // Mono takes whatever looks like a pointer on a stack for a root, so this stack does not last.
  static void Aside(ThreadStart action) {
    var thread = new Thread(action);
    thread.Start();
    thread.Join();
  }

  static void Add(int count) {
    for (int i = 0; i < count; i++) registry.forgotten.Add(new Session());
  }

  static void Main(string[] args) {
    Aside(() => {
      Add(1234);
      table.Add(holder.theKey, new Value { key = holder.theKey });
      for (int i = 0; i < 100; i++) table.Add(new Garbage(), new Garbage());
    });
    if (args[0] == "exit") Environment.Exit(0);
    if (args[0] != "serve") return;
    Console.WriteLine(System.IO.File.ReadAllText("/proc/self/stat").Split(' ')[0]);
    while (Console.ReadLine() != null) {
      Aside(() => Add(1000));
      Console.WriteLine("done");
    }
  }
}
