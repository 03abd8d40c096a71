#include "capture/transport/ring.h"

#include <gmock/gmock.h>

#include <thread>

#include "support/random.h"

namespace jitscope::capture {
namespace {

using ::testing::ElementsAre;

class RingTest : public ::testing::Test {
 protected:
  bool write(std::string_view message, bool commit = true) {
    Ring::Slot slot = ring.reserve(message.size());
    if (!slot) return false;
    slot.append(message.data(), message.size());
    if (commit) slot.commit();
    return true;
  }

  std::vector<std::string> drain(Ring::Writers writers = Ring::Writers::alive) {
    std::vector<std::string> messages;
    EXPECT_TRUE(ring.drain(writers, [&](std::string_view message) { messages.emplace_back(message); }));
    return messages;
  }

  RingCursors cursors{};
  alignas(8) std::array<char, 1024> memory{};
  Ring ring{cursors, memory};
};

TEST_F(RingTest, BehavesLikeABoundedQueue) {
  testing::Random random(1);
  std::vector<std::string> model;
  size_t used = 0;
  for (int i = 0; i < 5000; ++i) {
    std::string message(random.below(200), '\0');
    for (char& byte : message) byte = static_cast<char>(random.any());
    const size_t footprint = 8 + (message.size() + 7) / 8 * 8;
    const bool fits = used + footprint <= memory.size();
    ASSERT_EQ(write(message), fits);
    if (fits) model.push_back(message);
    used += fits ? footprint : 0;
    if (!random.one_in(10)) continue;
    ASSERT_EQ(drain(), std::exchange(model, {}));
    used = 0;
    if (!random.one_in(2)) continue;
    ASSERT_TRUE(ring.rewind());
    ASSERT_EQ(ring.consumed() % memory.size(), 0);
  }
}

TEST_F(RingTest, KeepsEachThreadsOrder) {
  constexpr int kEach = 3000;
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (char name = 0; name < 4; ++name) {
    threads.emplace_back([this, name] {
      for (int i = 0; i < kEach; ++i) {
        while (!write(name + std::to_string(i))) std::this_thread::yield();
      }
    });
  }
  std::array<int, 4> next{};
  for (int received = 0; received < 4 * kEach; std::this_thread::yield()) {
    for (const std::string& message : drain()) {
      EXPECT_EQ(message.substr(1), std::to_string(next.at(message[0])++));
      ++received;
    }
    ring.rewind();
  }
}

TEST_F(RingTest, IsRewoundOnlyWhenEmpty) {
  write("first");
  EXPECT_FALSE(ring.rewind());
  EXPECT_THAT(drain(), ElementsAre("first"));
  EXPECT_TRUE(ring.rewind());
  write("second");
  EXPECT_EQ(std::string_view(&memory[8], 6), "second");
}

TEST_F(RingTest, HasOneLapOfRoomInTheMiddleOfARewind) {
  write("first");
  drain();
  cursors.reserved = memory.size() | 1;
  size_t count = 0;
  while (write(std::string(56, 'x'))) ++count;
  EXPECT_EQ(count, memory.size() / 64 - 1);
}

TEST_F(RingTest, YieldsFinishedMessagesBehindThoseOfDeadWriters) {
  write("first");
  write("half written", false);
  write("second");
  cursors.reserved += 40;  // Reserved, but not even the header was stored.
  write("third");
  EXPECT_THAT(drain(), ElementsAre("first"));
  EXPECT_THAT(drain(Ring::Writers::gone), ElementsAre("second", "third"));
}

TEST_F(RingTest, ReportsScribbledMemory) {
  write("message");
  memory[5] = 0x7f;
  EXPECT_FALSE(ring.drain(Ring::Writers::gone, [](std::string_view /*message*/) { FAIL(); }));
  cursors.reserved = 1 << 20;
  EXPECT_FALSE(ring.drain(Ring::Writers::gone, [](std::string_view /*message*/) { FAIL(); }));
}

}  // namespace
}  // namespace jitscope::capture
