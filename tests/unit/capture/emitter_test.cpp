#include "capture/session/emitter.h"

#include <gmock/gmock.h>

#include <map>

#include "support/random.h"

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

  // Applies what is in the ring to `names`, which has the name of the code at each address.
  void replay() {
    for (const std::string& message : drain()) {
      const std::string_view payload = std::string_view(message).substr(1);
      const auto type = static_cast<RecordType>(message[0]);
      if (format::CodeAdded code; type == RecordType::code_added && format::decode_record(payload, code))
        names[code.start] = code.function.name;
      if (format::CodeRemoved gone; type == RecordType::code_removed && format::decode_record(payload, gone))
        names.erase(names.lower_bound(gone.start), names.lower_bound(gone.start + gone.size));
      if (format::CodeMoved move; type == RecordType::code_moved && format::decode_record(payload, move)) {
        names.erase(move.to);
        if (auto code = names.extract(move.from)) names[move.to] = code.mapped();
      }
    }
  }

  void replay_until_repaired() {
    do {
      replay();
      emitter.repair();
    } while (!emitter.emit_sample({}));
    replay();
  }

  std::map<Address, std::string> names;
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

TEST_F(EmitterTest, ARepairDoesNotEraseCodeThatCameAfterTheLoss) {
  const auto add = [&](Address start, const std::string& name) {
    return emitter.emit_code(format::CodeAdded{.start = start, .size = 16, .function = {name}},
                             {{0, start, 16}});
  };
  const std::string large(1500, 'x');
  ASSERT_TRUE(add(0x1000, large) && add(0x2000, large));
  ASSERT_FALSE(add(0x1000, large) || add(0x2000, large));
  ASSERT_TRUE(add(0x1000, "later"));
  ASSERT_TRUE(
      emitter.emit_code(format::CodeMoved{0, 0x2000, 0x3000, 16}, {{0, 0x2000, 16}, {0, 0x3000, 16}}));
  replay_until_repaired();
  EXPECT_THAT(names, ::testing::ElementsAre(::testing::Pair(0x1000, "later")));
}

TEST_F(EmitterTest, RepairsNeitherEraseARecordedNameNorLeaveAWrongOne) {
  emitter.set_wait_policy(WaitPolicy::none);
  testing::Random random(1);
  std::map<Address, std::string> recorded;  // Without the code of which an event was lost.
  for (int round = 0; round < 200; ++round) {
    for (uint64_t left = random.below(300); left > 0; --left) {
      const Address to = 16 * (1 + random.below(64));
      const Address from = to + 16 * (1 + random.below(8));
      recorded.erase(to);
      if (random.below(4) == 0) {
        const auto code = recorded.extract(from);
        if (emitter.emit_code(format::CodeMoved{0, from, to, 16}, {{0, from, 16}, {0, to, 16}}) && code)
          recorded[to] = code.mapped();
      } else {
        const std::string name = std::to_string(random.below(1000)) + std::string(random.below(300), 'x');
        if (emitter.emit_code(format::CodeAdded{.start = to, .size = 16, .function = {name}}, {{0, to, 16}}))
          recorded[to] = name;
      }
    }
    replay_until_repaired();
    ASSERT_EQ(names, recorded) << "round " << round;
  }
  EXPECT_GT(reader->state().dropped[static_cast<size_t>(Kind::code)], 1000U);
}

TEST_F(EmitterTest, KeepsCodeThatLiesBetweenVeryManyLostEvents) {
  constexpr Address kKept = 0x5000'0000;
  emitter.set_wait_policy(WaitPolicy::none);
  ASSERT_TRUE(add_code(kKept));
  for (Address offset = 0; offset < 50'000 * 32; offset += 32) {
    add_code(0x1000'0000 + offset);
    add_code(0x9000'0000 + offset);
  }
  replay_until_repaired();
  EXPECT_TRUE(names.contains(kKept));
}

}  // namespace
}  // namespace jitscope::capture
