// tiny_jit [--record] [FILE]: runs FILE, or a program of its own.

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <iterator>
#include <optional>

#include "machine.h"

namespace {

constexpr const char* kDemo = R"(fn fib(n) {
  if n < 2 { return n; }
  return fib(n - 1) + fib(n - 2);
}

fn is_prime(n) {
  d = 2;
  while d * d <= n {
    if n % d == 0 { return 0; }
    d = d + 1;
  }
  return 1;
}

fn count_primes(limit) {
  n = 2;
  while n < limit {
    count = count + is_prime(n);
    n = n + 1;
  }
  return count;
}

# It runs only once, so its code is freed, and other code takes its place.
fn collatz(limit) {
  while limit > 0 {
    n = limit;
    while n != 1 {
      if n % 2 == 0 { n = n / 2; } else { n = 3 * n + 1; }
      steps = steps + 1;
    }
    limit = limit - 1;
  }
  return steps;
}

fn round() {
  collect();  # This moves all code, also that of round and main.
  return fib(30) + count_primes(400000);
}

fn main() {
  print(collatz(200000));
  while i < 12 {
    sum = sum + round();
    i = i + 1;
  }
  print(sum);
}
)";

std::string read_source(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path + ": " + std::strerror(errno));
  return {std::istreambuf_iterator<char>(file), {}};
}

void run(bool records, const std::string& path) {
  tiny::Profiler::attach();
  std::optional<jitscope::Output> recording;
  if (records) {
    auto options = jitscope::make<jitscope_options>();
    options.flags = JITSCOPE_CALLS;
    recording.emplace(JITSCOPE_OUTPUT_RECORDING, &options);
  }
  const auto check = [&](jitscope_status status) {
    if (status == JITSCOPE_SYSTEM_ERROR) throw std::runtime_error(recording->state().message);
  };
  if (recording) check(recording->status());
  tiny::Machine(path.empty() ? "demo.tiny" : path, path.empty() ? kDemo : read_source(path)).run_main();
  if (recording) check(recording->stop());
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<std::string> words(argv + 1, argv + argc);
  const bool records = !words.empty() && words[0] == "--record";
  if (records) words.erase(words.begin());
  if (words.size() > 1 || (!words.empty() && words[0][0] == '-')) {
    std::fputs("usage: tiny_jit [--record] [FILE]\n--record writes profile.jitscope, with calls\n", stderr);
    return 2;
  }
  try {
    run(records, words.empty() ? "" : words[0]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tiny_jit: %s\n", error.what());
    return 1;
  }
  return 0;
}
