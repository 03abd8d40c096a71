// What must go on working while the heap is traced. The argument picks a part.
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

class Probe { public int Reads; }
class Tick {}
class Link { public Link Next; public long Word; public byte[] Buffer; }

class Phoenix {
  public static Phoenix Risen;
  public readonly Probe Child = new Probe();
  ~Phoenix() { Risen = this; }
}

public class Guest : MarshalByRefObject {
  static readonly List<string> kept = new List<string>();
  public int Work() {
    for (int i = 0; i < 3000; i++) kept.Add(i.ToString());
    return kept.Count;
  }
}

static unsafe class Traced {
  const MethodImplOptions Call = MethodImplOptions.NoInlining;

  [DllImport("libc")] static extern int pipe(int[] ends);
  [DllImport("libc")] static extern long write(int fd, ref long data, long size);
  [DllImport("libc")] static extern long read(int fd, byte[] data, long size);
  [DllImport("libc")] static extern long read(int fd, ref long data, long size);
  [DllImport("libc")] static extern long readv(int fd, long* vector, int count);
  [DllImport("libc")] static extern int usleep(int microseconds);
  [DllImport("libc")] static extern void qsort(int[] items, long count, long size, Compare compare);
  [DllImport("libc")] static extern IntPtr signal(int number, IntPtr handler);
  delegate int Compare(ref int a, ref int b);

  static volatile Probe shared;
  static volatile int step;
  static object sink;

  [MethodImpl(Call)]
  static void Ticks(int count) { for (int i = 0; i < count; i++) sink = new Tick(); }

  // Small buffers between objects with references, on pages that nothing has written to for long.
  static Link ColdLinks() {
    Link links = null;
    for (int i = 0; i < 300; i++) links = new Link { Next = links, Buffer = new byte[8] };
    Ticks(3000);
    return links;
  }

  static void SystemCalls() {
    var ends = new int[2];
    pipe(ends);
    long total = 0, word = 5;
    string file = Path.GetTempFileName();
    File.WriteAllBytes(file, new byte[8 * 300]);
    using (var stream = new FileStream(file, FileMode.Open, FileAccess.Read, FileShare.Read, 1, FileOptions.DeleteOnClose)) {
      for (Link link = ColdLinks(); link != null; link = link.Next) total += stream.Read(link.Buffer, 0, 8);
    }
    for (Link link = ColdLinks(); link != null; link = link.Next) total += write(ends[1], ref word, 8) + read(ends[0], link.Buffer, 8);
    for (Link link = ColdLinks(); link != null; link = link.Next) total += write(ends[1], ref word, 8) + read(ends[0], ref link.Word, 8);
    var vector = (long*)Marshal.AllocHGlobal(16);
    for (Link link = ColdLinks(); link != null; link = link.Next) {
      GCHandle pin = GCHandle.Alloc(link.Buffer, GCHandleType.Pinned);
      vector[0] = (long)pin.AddrOfPinnedObject();
      vector[1] = 8;
      total += write(ends[1], ref word, 8) + readv(ends[0], vector, 1);
      pin.Free();
    }

    // This read waits while its page would cool, and through collections.
    Link waiting = ColdLinks().Next;
    var reader = new Thread(() => total += read(ends[0], waiting.Buffer, 8));
    reader.Start();
    Thread.Sleep(50);
    Ticks(3000);
    GC.Collect();
    Ticks(3000);
    write(ends[1], ref word, 8);
    reader.Join();

    // Only a collection may interrupt a sleep.
    GC.Collect();
    var sleeper = new Thread(() => total += usleep(200000));
    sleeper.Start();
    while (!sleeper.Join(1)) Ticks(10);
    var items = new[] { 3, 1, 2 };
    qsort(items, 3, 4, (ref int a, ref int b) => { Ticks(10); return a - b; });
    Console.WriteLine(total + " " + waiting.Buffer[0] + " " + string.Concat(items));
  }

  [MethodImpl(Call)]
  static void Publish() { shared = new Probe(); }

  // It has the probe in a register, and neither allocates nor calls.
  [MethodImpl(Call)]
  static void Spin() {
    Probe probe = shared;
    step = 1;
    while (step == 1) probe.Reads++;
  }

  [MethodImpl(Call)]
  static void Block(Barrier barrier) {
    Probe probe = shared;
    barrier.SignalAndWait();
    barrier.SignalAndWait();
    probe.Reads++;
  }

  // Each probe is held by another thread alone for exactly 50 ticks.
  static void HandOver() {
    for (int round = 0; round < 40; round++) {
      Publish();
      var barrier = new Barrier(2);
      bool spins = round % 2 == 0;
      var thread = spins ? new Thread(Spin) : new Thread(() => Block(barrier));
      step = 0;
      thread.Start();
      if (!spins) barrier.SignalAndWait();
      while (spins && step == 0) Thread.Sleep(1);
      shared = null;
      Ticks(50);
      step = 2;
      if (!spins) barrier.SignalAndWait();
      thread.Join();
      Ticks(50);
    }
  }

  static void Threads() {
    var queue = new BlockingCollection<Link>(16);
    var counts = new ConcurrentDictionary<string, int>();
    var consumer = Task.Run(() => queue.GetConsumingEnumerable().Sum(link => link.Next.Word));
    Parallel.For(0, 4, worker => {
      for (int i = 0; i < 2000; i++) {
        queue.Add(new Link { Next = new Link { Word = i }, Buffer = new byte[2000] });
        counts.AddOrUpdate("key" + i % 50, 1, (key, count) => count + 1);
        try {
          if (i % 100 == 0) Console.Write(((Link)null).Word);
        } catch (NullReferenceException) {
          lock (counts) sink = new Tick();
        }
        if (i % 700 == 0) GC.Collect(worker % 2);
      }
    });
    queue.CompleteAdding();
    // An abort suspends its thread, which may be stopping the others, or be about to be stopped.
    for (int round = 0; round < 20; round++) {
      var doomed = new[] { new Thread(() => { for (;;) Ticks(1); }), new Thread(() => { for (;;) step++; }) };
      foreach (Thread thread in doomed) thread.Start();
      Thread.Sleep(5);
      for (int i = 0; i < 2; i++) doomed[(round + i) % 2].Abort();
      foreach (Thread thread in doomed) thread.Join();
    }
    Console.WriteLine(consumer.Result + " " + counts.Values.Sum());
  }

  [MethodImpl(Call)]
  static void Resurrect() {
    var maker = new Thread(() => new Phoenix());
    maker.Start();
    maker.Join();
    Ticks(100);
    GC.Collect();
    GC.WaitForPendingFinalizers();
    Ticks(100);
    Console.WriteLine(Check());
    Phoenix.Risen = null;
    Ticks(1400); // A share of 99.9% needs thousands of objects. The first one in the nursery dies late.
  }

  [MethodImpl(Call)]
  static bool Check() { return Phoenix.Risen != null; }

  static void Domains() {
    for (int i = 0; i < 3; i++) {
      AppDomain domain = AppDomain.CreateDomain("guest");
      Console.WriteLine(((Guest)domain.CreateInstanceAndUnwrap(typeof(Guest).Assembly.FullName, "Guest")).Work());
      AppDomain.Unload(domain);
    }
  }

  static void Environment() {
    using (Process child = Process.Start("sh", "-c \"env | grep ^MONO_ | sort\"")) child.WaitForExit();
    Console.WriteLine(System.Environment.GetEnvironmentVariable("MONO_GC_PARAMS"));
  }

  static void TakeSignal() {
    Link links = ColdLinks();
    signal(11, IntPtr.Zero);
    for (; links != null; links = links.Next) links.Buffer = null;
    Console.WriteLine("unharmed");
  }

  static void Main(string[] arguments) {
    typeof(Traced).GetMethod(arguments[0], System.Reflection.BindingFlags.Static | System.Reflection.BindingFlags.NonPublic).Invoke(null, null);
  }
}
