// Ends after a given time, while its threads are busy: SuddenEnd.exe return|exit|throw MILLISECONDS
using System;
using System.Reflection.Emit;
using System.Threading;

public static class SuddenEnd {
  sealed class Finalized {
    ~Finalized() { kept[0] = new object(); }
  }

  static readonly object[] kept = new object[2000];

  static void Churn(int milliseconds) {
    for (int i = 0, start = Environment.TickCount; Environment.TickCount - start < milliseconds; i++) {
      kept[i % kept.Length] = i % 100 == 0 ? new Finalized() : (object)new string('x', i % 300);
      if (i % 200 == 0) new Thread(() => {});  // Each is a root.
      if (i % 200000 == 199999) GC.Collect();
    }
  }

  static Thread Start(ThreadStart body) {
    var thread = new Thread(body) { IsBackground = true };
    thread.Start();
    return thread;
  }

  static void RunNewCode() {
    var method = new DynamicMethod("made", typeof(void), Type.EmptyTypes);
    method.GetILGenerator().Emit(OpCodes.Ret);
    ((Action)method.CreateDelegate(typeof(Action)))();
  }

#if NET
  // There are no snapshots beside a collectible assembly, so only half of the runs have those.
  static void RunInNewDomain() {
    if (int.Parse(Environment.GetCommandLineArgs()[2]) % 2 != 0) return;
    var context = new System.Runtime.Loader.AssemblyLoadContext(null, isCollectible: true);
    var copy = context.LoadFromAssemblyPath(typeof(SuddenEnd).Assembly.Location).GetType("SuddenEnd");
    copy.GetMethod("Churn", System.Reflection.BindingFlags.NonPublic | System.Reflection.BindingFlags.Static).Invoke(null, new object[] { 2 });
    context.Unload();
  }

  // No thread can be aborted, but a fault also ends one's work in a signal handler.
  static void AbortBusyThread() {
    Start(() => { try { ((string)null).Clone(); } catch (NullReferenceException) {} }).Join();
  }
#else
  static void RunInNewDomain() {
    var domain = AppDomain.CreateDomain("other");
    domain.DoCallBack(RunNewCode);
    AppDomain.Unload(domain);
  }

  static void AbortBusyThread() {
    var thread = Start(() => Churn(int.MaxValue));
    Thread.Sleep(3);
    thread.Abort();
    thread.Join();
  }
#endif

  static void Main(string[] args) {
    Start(() => Churn(int.MaxValue));
    Action[] steps = { () => Start(() => Churn(5)).Join(), RunNewCode, AbortBusyThread, RunInNewDomain };
    int milliseconds = int.Parse(args[1]);
    for (int step = milliseconds, start = Environment.TickCount; Environment.TickCount - start < milliseconds; step++) steps[step % steps.Length]();
    Console.WriteLine("ending");
    if (args[0] == "exit") Environment.Exit(3);
    if (args[0] == "throw") throw new InvalidOperationException("the end");
  }
}
