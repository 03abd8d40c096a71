// The structures that threads share without locks, on a processor that reorders all that C++ lets it.

#include <gtest/gtest.h>

#include "capture/transport/call_table.h"
#include "capture/transport/ring.h"
#include "codemap/live_map.h"
#include "scheduler.h"

namespace jitscope::weak_memory {
namespace {

using capture::Ring;

using Scenario = std::function<std::string(uint64_t seed, Ignoring)>;

// Stops at the first fault.
std::string fault_of(const Scenario& scenario, uint64_t runs, Ignoring ignoring = Ignoring::nothing) {
  std::string fault;
  for (uint64_t seed = 0; seed < runs && fault.empty(); ++seed) fault = scenario(seed, ignoring);
  return fault;
}

std::string pass_message(uint64_t seed, Ignoring ignoring) {
  std::atomic<uint32_t> message = 0;
  std::atomic<uint32_t> flag = 0;
  const auto send = [&] {
    message.store(1, std::memory_order_relaxed);
    flag.store(1, std::memory_order_release);
  };
  const auto receive = [&] {
    require(flag.load(std::memory_order_acquire) <= message.load(std::memory_order_relaxed), "no message");
  };
  return run_threads(seed, ignoring, {send, receive});
}

TEST(WeakMemory, AFlagNeedsReleaseAndAcquire) {
  EXPECT_EQ(fault_of(pass_message, 500, Ignoring::sequential_consistency), "");
  EXPECT_EQ(fault_of(pass_message, 500, Ignoring::acquire), "no message");
  EXPECT_EQ(fault_of(pass_message, 500, Ignoring::release), "no message");
}

// Each thread raises its flag and then looks at the other's.
std::string raise_flags(uint64_t seed, Ignoring ignoring) {
  std::array<std::atomic<uint32_t>, 2> flags{};
  std::array<uint32_t, 2> seen{};
  const auto raise = [&](size_t own) {
    flags[own] = 1;
    seen[own] = flags[1 - own];
  };
  const std::string fault = run_threads(seed, ignoring, {[&] { raise(0); }, [&] { raise(1); }});
  return seen[0] + seen[1] == 0 ? "no flag" : fault;
}

TEST(WeakMemory, TwoFlagsNeedSequentialConsistency) {
  EXPECT_EQ(fault_of(raise_flags, 500), "");
  EXPECT_EQ(fault_of(raise_flags, 500, Ignoring::sequential_consistency), "no flag");
}

// Three writers fill a ring several times over, while its reader drains and rewinds it.
std::string use_ring(uint64_t seed, Ignoring ignoring) {
  constexpr size_t kWriters = 3;
  constexpr size_t kMessages = 6;
  const auto message_of = [](size_t writer, size_t number) {
    return std::string(1 + (7 * number + 3 * writer) % 20, static_cast<char>(writer * kMessages + number));
  };
  capture::RingCursors cursors{};
  alignas(8) std::array<char, 64> memory{};
  Ring ring(cursors, memory);

  const auto write = [&](size_t writer) {
    for (size_t number = 0; number < kMessages;) {
      const std::string message = message_of(writer, number);
      Ring::Slot slot = ring.reserve(message.size());
      if (!slot) continue;
      slot.append(message.data(), message.size());
      slot.commit();
      ++number;
    }
  };
  const auto read = [&] {
    std::array<size_t, kWriters> counts{};
    size_t total = 0;
    const auto receive = [&](std::string_view message) {
      const size_t writer = message.at(0) / kMessages;
      require(message == message_of(writer, counts.at(writer)++), "a wrong message");
      ++total;
    };
    while (total < kWriters * kMessages) {
      require(ring.drain(Ring::Writers::alive, receive), "a corrupt ring");
      if (seed % 2 == 0) ring.rewind();
    }
  };
  return run_threads(seed, ignoring, {read, [&] { write(0); }, [&] { write(1); }, [&] { write(2); }});
}

TEST(WeakMemory, TheRingPassesEachMessageWholeAndInOrder) { EXPECT_EQ(fault_of(use_ring, 300), ""); }

TEST(WeakMemory, TheRingNeedsItsOrdering) {
  EXPECT_EQ(fault_of(use_ring, 300, Ignoring::acquire), "a data race");
  EXPECT_EQ(fault_of(use_ring, 300, Ignoring::release), "a data race");
}

// One range stays in the map. Its neighbours come and go, which replaces its bucket and frees the old ones.
std::string use_code_map(uint64_t seed, Ignoring ignoring) {
  constexpr uint64_t kLasting = 0x10000;
  constexpr uint64_t kSize = 0x400;
  constexpr uint64_t kNeighbours = 9;
  const auto range_at = [](uint64_t start) { return LiveMap::Range{start, kSize, new uint64_t(start)}; };
  LiveMap map;
  map.insert(range_at(kLasting));
  std::atomic<uint32_t> is_done = 0;

  const auto write = [&] {
    for (int round = 0; round < 8; ++round) {
      for (uint64_t i = 1; i <= kNeighbours; ++i) map.insert(range_at(kLasting + i * kSize));
      while (const auto range = map.last_overlap(kLasting + kSize, kNeighbours * kSize)) {
        map.erase(*range);
        map.retire(range->value);
      }
    }
    is_done.store(1, std::memory_order_relaxed);
  };
  const auto read = [&] {
    for (uint64_t i = 0; is_done.load(std::memory_order_relaxed) == 0; ++i) {
      const LiveMap::Reader reader(map);
      const uint64_t start = kLasting + i % 3 * kSize;
      const LiveMap::Range* range = reader.find(start + 1);
      // A signal handler may stand still between finding a range and using it.
      is_done.load(std::memory_order_relaxed);
      require(range != nullptr ? *static_cast<uint64_t*>(range->value) == start : start != kLasting,
              "a wrong range");
    }
  };
  const std::string fault = run_threads(seed, ignoring, {write, read, read});
  map.clear();
  return fault;
}

TEST(WeakMemory, TheCodeMapFindsLastingCodeAndFreesNothingUnderAReader) {
  EXPECT_EQ(fault_of(use_code_map, 400), "");
}

TEST(WeakMemory, TheCodeMapNeedsItsOrdering) {
  EXPECT_EQ(fault_of(use_code_map, 400, Ignoring::acquire), "a data race");
  EXPECT_EQ(fault_of(use_code_map, 400, Ignoring::release), "a data race");
  EXPECT_NE(fault_of(use_code_map, 400, Ignoring::sequential_consistency), "");
}

// The drain caps each bucket's duration at the longest, so that must be there when the count is.
std::string time_call(uint64_t seed, Ignoring ignoring) {
  constexpr capture::Ticks kDuration = 1000;
  capture::Durations durations;
  const auto read = [&] {
    if (durations.count_in(capture::Durations::bucket_of(kDuration)) == 0) return;
    require(durations.longest == kDuration, "a count without its duration");
  };
  return run_threads(seed, ignoring, {[&] { durations.add(kDuration); }, read});
}

TEST(WeakMemory, ACountedCallHasItsDuration) {
  EXPECT_EQ(fault_of(time_call, 500), "");
  EXPECT_EQ(fault_of(time_call, 500, Ignoring::acquire), "a count without its duration");
}

}  // namespace
}  // namespace jitscope::weak_memory
