#include "mono/root_sources.h"

#include <gtest/gtest.h>
#include <pthread.h>

#include <csignal>
#include <thread>

namespace jitscope::mono {
namespace {

TEST(RootSources, HasWhatWasAddedAndNotRemoved) {
  RootSources sources;
  sources.add(0x1000, {8, 3, &sources});
  sources.add(0x2000, {16, 4, nullptr});
  sources.add(3, {1, 15, nullptr});
  sources.remove(0x2000);
  const RootSources::Ranges ranges = sources.copy();
  EXPECT_EQ(ranges.at(0x1000).key, &sources);
  EXPECT_EQ(ranges.at(3).source, 15);
  EXPECT_FALSE(ranges.contains(0x2000));
}

RootSources* interrupted = nullptr;
std::atomic<uint32_t> interruptions = 0;

// A signal stands for the collector: it stops the thread anywhere, and adds while that is stopped.
TEST(RootSources, AddsALowAddressWhileAThreadIsStoppedInside) {
  constexpr uint32_t kInterruptions = 200;
  RootSources sources;
  interrupted = &sources;
  interruptions = 0;
  const auto previous = std::signal(SIGUSR1, [](int /*signal*/) {
    interrupted->add(1, {1, ++interruptions, nullptr});
  });
  std::atomic<bool> is_done = false;
  std::thread mutator([&] {
    for (; !is_done; sources.remove(0x1000)) sources.add(0x1000, {8, 3, nullptr});
  });
  for (uint32_t sent = 1; sent <= kInterruptions; ++sent) {
    pthread_kill(mutator.native_handle(), SIGUSR1);
    while (interruptions < sent) std::this_thread::yield();
  }
  is_done = true;
  mutator.join();
  std::signal(SIGUSR1, previous);
  interrupted = nullptr;
  EXPECT_EQ(sources.copy().at(1).source, kInterruptions);
}

}  // namespace
}  // namespace jitscope::mono
