// Borrow takes 400 MB from malloc and frees it. Lose takes 40 MB and does not.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

static class NativeBlocks {
  // Mono looks these up in libc itself, where LD_PRELOAD has no effect.
  [DllImport("libc")] static extern IntPtr malloc(IntPtr size);
  [DllImport("libc")] static extern void free(IntPtr block);

  [MethodImpl(MethodImplOptions.NoInlining)]
  static void Borrow() {
    for (int i = 0; i < 100; i++) free(Marshal.AllocHGlobal(4096));
  }

  [MethodImpl(MethodImplOptions.NoInlining)]
  static void Lose() {
    for (int i = 0; i < 10; i++) malloc((IntPtr)4096);
  }

  static void Main() {
    for (int round = 0; round < 1000; round++) {
      Borrow();
      Lose();
      Thread.Sleep(1);
    }
  }
}
