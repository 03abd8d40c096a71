// The calls of calls/known.mjs.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection.Emit;
using System.Threading;
using System.Threading.Tasks;

class Box {
  readonly int own;
  public Box(int size) { own = size; }
  public int size { get { return own; } }
  public Box grow() { return new Box(size + 1); }
}

static class Calls {
  static int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

  static int thrower<T>(int depth) {
    if (depth == 0) throw new Exception("bottom");
    return thrower<T>(depth - 1) + 1;
  }
  static void afterCatch() {}
  static void catcher() {
    try { thrower<string>(5); } catch (Exception) { afterCatch(); }
  }

  // C# has no tail calls of its own.
  static Func<int, int> MakeTailCalls() {
    var module = AssemblyBuilder.DefineDynamicAssembly(new System.Reflection.AssemblyName("tails"), AssemblyBuilderAccess.Run).DefineDynamicModule("tails");
    var type = module.DefineType("Calls");
    var attributes = System.Reflection.MethodAttributes.Public | System.Reflection.MethodAttributes.Static;
    var methods = new[] { "isEven", "isOdd" }.Select(name => type.DefineMethod(name, attributes, typeof(int), new[] { typeof(int) })).ToArray();
    for (int i = 0; i < 2; i++) {
      var code = methods[i].GetILGenerator();
      var more = code.DefineLabel();
      code.Emit(OpCodes.Ldarg_0);
      code.Emit(OpCodes.Brtrue, more);
      code.Emit(OpCodes.Ldc_I4, 1 - i);
      code.Emit(OpCodes.Ret);
      code.MarkLabel(more);
      code.Emit(OpCodes.Ldarg_0);
      code.Emit(OpCodes.Ldc_I4_1);
      code.Emit(OpCodes.Sub);
      code.Emit(OpCodes.Tailcall);
      code.Emit(OpCodes.Call, methods[1 - i]);
      code.Emit(OpCodes.Ret);
    }
    return (Func<int, int>)Delegate.CreateDelegate(typeof(Func<int, int>), type.CreateType().GetMethod("isEven"));
  }

  static int step(int i) { return i + 1; }
  static IEnumerable<int> numbers() {
    for (int i = 0; i < 5; i++) yield return step(i);
  }
  static int consume(int value) { return value; }

  static void afterAwait() {}
  static void afterRejection() {}
  static async Task rejecter() {
    await Task.Delay(1);
    throw new Exception("late");
  }
  static async Task waiter() {
    for (int i = 0; i < 3; i++) {
      await Task.Delay(100);
      afterAwait();
    }
    try { await rejecter(); } catch (Exception) { afterRejection(); }
  }

  static int tiny(int x) { return x + 1; }
  static int hot() {
    int sum = 0;
    for (int i = 0; i < 3000000; i++) sum = tiny(sum);
    return sum;
  }

  static void slowOnce(int ms) { if (ms > 0) Thread.Sleep(ms + 1); }
  static int inThread(int i) { return i; }

  static void Main() {
    var threads = Enumerable.Range(0, 3).Select(_ => new Thread(() => { for (int i = 0; i < 100000; i++) inThread(i); })).ToList();
    threads.ForEach(thread => thread.Start());
    int sum = fib(20) + hot() + MakeTailCalls()(1000);
    for (int i = 0; i < 100; i++) catcher();
    for (int i = 0; i < 10; i++) foreach (int value in numbers()) sum += consume(value);
    for (int i = 0; i < 200; i++) slowOnce(i == 70 ? 80 : 0);
    for (int i = 0; i < 7; i++) new Box(i).grow();
    Task.WaitAll(waiter(), waiter());
    threads.ForEach(thread => thread.Join());
    Console.WriteLine(sum + (Environment.GetEnvironmentVariable("MONO_ENV_OPTIONS") ?? ""));
  }
}
