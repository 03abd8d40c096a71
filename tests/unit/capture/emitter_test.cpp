#include "capture/emitter.h"

#include <gmock/gmock.h>

namespace jitscope::capture {
namespace {

using format::RecordType;

class EmitterTest : public ::testing::Test {
 protected:
  std::vector<std::string> drain() {
    std::vector<std::string> messages;
    reader->ring().drain(Ring::Writers::alive,
                         [&](std::string_view message) { messages.emplace_back(message); });
    return messages;
  }

  bool add_code(Address start) {
    return emitter.emit_code(format::CodeAdded{.start = start, .size = 16}, {{0, start, 16}});
  }

  Descriptor memory;
  Emitter emitter{Channel::create(4096, memory)};
  std::unique_ptr<Channel> reader = Channel::open(memory);
};

TEST_F(EmitterTest, DropsAndCountsSamplesWhileThereIsStillRoomForCode) {
  for (int i = 0; i < 1000; ++i) emitter.emit_sample({});
  EXPECT_TRUE(add_code(0x1000));
  const auto samples = static_cast<size_t>(Kind::samples);
  EXPECT_EQ(reader->state().produced[samples], 1000U);
  EXPECT_EQ(reader->state().dropped[samples] + drain().size() - 1, 1000U);
}

TEST_F(EmitterTest, DeclaresLostCodeUnknownBeforeTheNextSample) {
  Address lost = 0x1000;
  while (add_code(lost)) lost += 16;
  drain();
  EXPECT_FALSE(emitter.emit_sample({}));
  emitter.repair();
  EXPECT_TRUE(emitter.emit_sample({}));

  const std::vector<std::string> messages = drain();
  ASSERT_EQ(messages.size(), 2U);
  ASSERT_EQ(static_cast<RecordType>(messages[0][0]), RecordType::code_removed);
  format::CodeRemoved removed;
  ASSERT_TRUE(format::decode_record(std::string_view(messages[0]).substr(1), removed));
  EXPECT_EQ(removed.start, lost);
}

}  // namespace
}  // namespace jitscope::capture
