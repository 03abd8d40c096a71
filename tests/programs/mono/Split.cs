// Splits its CPU time 60/30/10.
public static class Split {
  static long Sixty() {
    long sum = 1;
    for (int i = 0; i < 100000; i++) sum = sum * 33 + i;  // hot in Sixty
    return sum;
  }

  static long Thirty() {
    long sum = 2;
    for (int i = 0; i < 100000; i++) sum = sum * 35 + i;  // hot in Thirty
    return sum;
  }

  static long Ten() {
    long sum = 3;
    for (int i = 0; i < 100000; i++) sum = sum * 37 + i;  // hot in Ten
    return sum;
  }

  static void Main(string[] arguments) {
    for (int round = arguments.Length > 0 ? int.Parse(arguments[0]) : 8; round > 0; round--) {
      Burn.For(126, Sixty);
      Burn.For(63, Thirty);
      Burn.For(21, Ten);
    }
  }
}
