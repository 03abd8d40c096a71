// Runs short-lived dynamic methods, or with "domains" one in each of several domains. Every third gets 90 ms and
// the rest 30. Prints the name of each.
using System;
using System.Reflection.Emit;
using System.Threading;

public static class Reuse {
  static void Run(int number) {
    var method = new DynamicMethod("made" + number, typeof(long), Type.EmptyTypes, typeof(Reuse));
    ILGenerator code = method.GetILGenerator();
    code.DeclareLocal(typeof(long));
    Label again = code.DefineLabel();
    code.MarkLabel(again);
    code.Emit(OpCodes.Ldloc_0);
    code.Emit(OpCodes.Ldc_I8, 1L);
    code.Emit(OpCodes.Add);
    code.Emit(OpCodes.Dup);
    code.Emit(OpCodes.Stloc_0);
    code.Emit(OpCodes.Ldc_I8, 300000L);
    code.Emit(OpCodes.Blt, again);
    code.Emit(OpCodes.Ldloc_0);
    code.Emit(OpCodes.Ret);
    Burn.For(number % 3 == 0 ? 90 : 30, (Func<long>)method.CreateDelegate(typeof(Func<long>)));
    Console.WriteLine(method.Name);
  }

  static void RunInDomain() {
    Run((int)AppDomain.CurrentDomain.GetData("number"));
  }

  static void Main(string[] arguments) {
    for (int number = 0; number < 18; number++) {
      if (arguments.Length > 0) {
        AppDomain domain = AppDomain.CreateDomain("guest");
        domain.SetData("number", number);
        domain.DoCallBack(RunInDomain);
        AppDomain.Unload(domain);
        continue;
      }
      // The collector takes any stale word on a stack for a reference, so the thread must be gone.
      int own = number;
      var thread = new Thread(() => Run(own));
      thread.Start();
      thread.Join();
      for (int i = 0; i < 3; i++) {
        GC.Collect();
        GC.WaitForPendingFinalizers();
      }
    }
  }
}
