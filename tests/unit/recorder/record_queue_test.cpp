#include "recorder/output/record_queue.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <atomic>
#include <chrono>
#include <future>

#include "base/error.h"

namespace jitscope::recorder {
namespace {

using namespace std::chrono_literals;

class ListingSink final : public format::RecordSink {
 public:
  void write(uint32_t stream, const format::Sample& sample) override {
    lines.push_back(
        fmt::format("{} sample {} [{}]", stream, sample.head.time, fmt::join(sample.frames, " ")));
  }
  void write(uint32_t stream, const format::Allocation& object) override {
    lines.push_back(fmt::format("{} object {} {} {} {} [{}]", stream, object.head.id, object.type,
                                object.site.head.weight, object.known_frames,
                                fmt::join(object.site.frames, " ")));
  }
  void write_encoded(uint32_t stream, format::RecordType type, std::string_view payload) override {
    lines.push_back(fmt::format("{} type {} {}", stream, static_cast<uint32_t>(type), payload));
  }

  std::vector<std::string> lines;
};

class RecordQueueTest : public ::testing::Test {
 protected:
  static constexpr size_t kCapacity = 64 << 10;
  static constexpr size_t kRecordSize = 1000;

  RecordQueueTest() { queue.start(); }

  void add_records(size_t bytes) {
    for (size_t i = 0; i < bytes / kRecordSize; ++i, ++added)
      queue.write_encoded(1, format::RecordType::marker, std::string(kRecordSize, 'x'));
  }

  // Holds up the queue's thread until `release` is set.
  void stall() {
    queue.post([released = release.get_future().share()] { released.wait(); });
  }

  ListingSink sink;
  RecordQueue queue{sink, kCapacity};
  std::promise<void> release;
  std::atomic<size_t> added = 0;
};

TEST_F(RecordQueueTest, KeepsRecordsAndTasksInOrderAcrossBatches) {
  ListingSink expected;
  for (uint64_t i = 0; i < 3000; ++i) {
    const format::Sample sample{{.time = i, .weight = 2 * i}, std::vector<Address>(i % 7, i / 5)};
    for (format::RecordSink* to : std::initializer_list<format::RecordSink*>{&queue, &expected}) {
      to->write(1, sample);
      to->write(2, format::Allocation{{.id = i}, i % 2 == 0 ? "odd" : "", sample, i % 3});
      to->write(3, format::Warning{std::string(i == 100 ? 2 * kCapacity : i % 5, 'w')});
    }
    queue.post([this] { sink.lines.emplace_back("task"); });
    expected.lines.emplace_back("task");
  }
  queue.finish();
  EXPECT_EQ(sink.lines, expected.lines);
}

TEST_F(RecordQueueTest, MakesTheProducerWaitOnlyWhenItIsFull) {
  stall();
  add_records(kCapacity * 9 / 10);
  auto producer = std::async(std::launch::async, [this] { add_records(10 * kCapacity); });
  EXPECT_EQ(producer.wait_for(200ms), std::future_status::timeout);
  EXPECT_LT(added * kRecordSize, 2 * kCapacity);
  release.set_value();
  producer.get();
  queue.finish();
  EXPECT_EQ(sink.lines.size(), added);
}

TEST_F(RecordQueueTest, ThrowsAFailureAtAProducerThatWaits) {
  stall();
  queue.post([] { throw Error("the disk is full"); });
  auto producer = std::async(std::launch::async, [this] { add_records(10 * kCapacity); });
  EXPECT_EQ(producer.wait_for(50ms), std::future_status::timeout);
  release.set_value();
  EXPECT_THROW(producer.get(), Error);
  EXPECT_THROW(queue.finish(), Error);
  queue.join();
  EXPECT_THAT(sink.lines, ::testing::IsEmpty());
}

TEST_F(RecordQueueTest, ThrowsAFailureOfTheLastBatch) {
  queue.post([] { throw Error("the disk is full"); });
  EXPECT_THROW(queue.finish(), Error);
}

}  // namespace
}  // namespace jitscope::recorder
