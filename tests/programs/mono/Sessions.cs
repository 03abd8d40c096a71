// Keeps each of 200,000 sessions in a variable that dies before the program does.
using System;
using System.Collections.Generic;
using System.Threading;

class Session { public long id, hits = 1, user = 2; }

static class Sessions {
  static Session open(int id) { return new Session { id = id }; }

  static void Serve() {
    var sessions = new List<Session>();
    for (int id = 0; id < 200000; id++) {
      sessions.Add(open(id));
      if (id % 20000 == 19999) GC.Collect();
    }
    GC.KeepAlive(sessions);
  }

  // Mono scans stacks conservatively, so what is to die must never be on one that lasts.
  static void Main() {
    var thread = new Thread(Serve);
    thread.Start();
    thread.Join();
  }
}
