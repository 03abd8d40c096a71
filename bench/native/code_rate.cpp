// code_rate library|map random|ordered: with a million live code objects, prints how many million events,
// lookups and lookups with a name it does in a second. "map" does the same with a std::map, which has no lock
// and is not safe in a signal handler.

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <jitscope/jitscope.hpp>
#include <random>
#include <string>
#include <vector>

#include "codemap/code_map.h"

namespace {

constexpr uint64_t kLive = 1'000'000;
constexpr uint64_t kEvents = 1'500'000;
constexpr uint64_t kLookups = 2'000'000;
constexpr uint64_t kBase = uint64_t{1} << 40;
constexpr uint64_t kSlotSize = 256;
constexpr uint64_t kCodeSize = 200;
constexpr std::string_view kName = "Namespace.Class.method";

struct Library {
  Library() {
    jitscope_attach("bench", "");
    jitscope_keep_code(1);
    jitscope_chunk_created(kBase, 2 * kLive * kSlotSize);
  }

  static bool add(uint64_t start) {
    auto code = jitscope::make<jitscope_code>();
    code.start = start;
    code.size = kCodeSize;
    code.tier = jitscope::text("baseline");
    code.function = {jitscope::text(kName), jitscope::text("library/source.file"), 12, 3};
    return jitscope_buffer_added(&code) == JITSCOPE_OK;
  }
  static bool move(uint64_t from, uint64_t to) {
    return jitscope_code_moved(from, to, kCodeSize) == JITSCOPE_OK;
  }
  static bool remove(uint64_t start) { return jitscope_code_removed(start, kCodeSize) == JITSCOPE_OK; }
  bool find(uint64_t address) {
    return jitscope_lookup(address, &buffer) == JITSCOPE_OK && buffer.kind == JITSCOPE_CODE_FUNCTION;
  }

  void want_names() {
    buffer.name = name.data();
    buffer.name_capacity = name.size();
  }

  std::array<char, 64> name{};
  jitscope_buffer buffer = jitscope::make<jitscope_buffer>();
};

struct Map {
  bool add(uint64_t start) { return map.add(start, kCodeSize, std::string(kName)) == 0; }
  bool move(uint64_t from, uint64_t to) { return map.move(from, to, kCodeSize).known; }
  bool remove(uint64_t start) { return map.remove(start, kCodeSize) == 1; }
  bool find(uint64_t address) const {
    const auto* range = map.find(address);
    return range != nullptr && (!wants_names || range->value[0] == kName[0]);
  }
  void want_names() { wants_names = true; }

  bool wants_names = false;

  jitscope::CodeMap<std::string> map;
};

template <class Work>
double millions_a_second(uint64_t count, Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return static_cast<double>(count) /
         std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

// With random addresses nearly every event misses the processor's caches; a JIT's mostly come in order. The
// addresses of lookups are always random.
template <class Subject>
int run(bool is_random) {
  Subject subject;
  std::mt19937_64 random(1);
  std::vector<uint64_t> slots(2 * kLive);  // The first half are in use.
  for (uint64_t i = 0; i < slots.size(); ++i) slots[i] = kBase + i * kSlotSize;
  if (is_random) std::shuffle(slots.begin(), slots.end(), random);
  bool ok = true;
  for (uint64_t i = 0; i < kLive; ++i) ok = subject.add(slots[i]) && ok;

  const double events = millions_a_second(kEvents, [&] {
    for (uint64_t i = 0; i < kEvents / 3 * 2; i += 2) {
      ok = subject.remove(slots[i]) && subject.add(slots[kLive + i]) &&
           subject.move(slots[i + 1], slots[kLive + i + 1]) && ok;
    }
  });
  std::vector<uint64_t> addresses(kLookups);
  for (uint64_t& address : addresses) address = slots[kLive + random() % kLive] + random() % kCodeSize;
  const auto look_up = [&] {
    for (const uint64_t address : addresses) ok = subject.find(address) && ok;
  };
  const double lookups = millions_a_second(kLookups, look_up);
  subject.want_names();
  std::printf("%.3f %.3f %.3f\n", events, lookups, millions_a_second(kLookups, look_up));
  return ok ? 0 : 1;
}

static_assert(kEvents / 3 * 2 == kLive,
              "the events replace all code, so that the second half is then in use");

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const bool is_random = std::string_view(argv[2]) == "random";
  return std::string_view(argv[1]) == "map" ? run<Map>(is_random) : run<Library>(is_random);
}
