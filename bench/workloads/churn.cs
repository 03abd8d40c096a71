// Makes $MILLIONS million objects, and keeps the last thousand.
using System;

static class Churn {
  static void Main() {
    var recent = new object[1000];
    long count = long.Parse(Environment.GetEnvironmentVariable("MILLIONS")) * 1000000;
    for (long i = 0; i < count; i++) recent[i % 1000] = i;
  }
}
