#include <gtest/gtest.h>

#include "format/position_table.h"
#include "format/sample_codec.h"
#include "support/random.h"

namespace jitscope::format {
namespace {

TEST(SampleCodec, ReturnsRandomSamplesUnchanged) {
  testing::Random random(1);
  SampleEncoder encoder;
  SampleDecoder decoder;
  Sample sample;
  for (int i = 0; i < 5000; ++i) {
    sample.head = {random.any(), static_cast<uint32_t>(random.below(3)), random.any(),
                   static_cast<ThreadState>(random.below(4)), static_cast<StackEnd>(random.below(3))};
    sample.frames.resize(random.below(sample.frames.size() + 1));
    while (!random.one_in(5)) sample.frames.push_back(random.one_in(3) ? random.any() : random.below(8));
    std::string bytes;
    encoder.encode(sample, bytes);
    Sample decoded;
    ASSERT_TRUE(decoder.decode(bytes, decoded));
    ASSERT_EQ(decoded.head, sample.head);
    ASSERT_EQ(decoded.frames, sample.frames);
  }
}

TEST(PositionTable, ReturnsRandomPositionsUnchanged) {
  testing::Random random(2);
  const auto number = [&] { return static_cast<uint32_t>(random.any()); };
  std::vector<Position> positions;
  PositionPacker packer;
  for (uint32_t offset = 0; offset < 100'000; offset += random.below(300)) {
    packer.add(positions.emplace_back(Position{offset, number(), number(), number()}));
  }
  EXPECT_EQ(unpack_positions(packer.bytes()), positions);
}

TEST(Records, AreEncodedAsSpecified) {
  std::string bytes;
  encode(bytes, GcBegin{300, 1, "ab", ""});
  EXPECT_EQ(bytes, std::string("\xac\x02\x01\x02"
                               "ab\x00",
                               7));
}

TEST(Records, MayHaveFewerOrMoreFieldsThanWeKnow) {
  CodeMoved older;
  ASSERT_TRUE(decode_record("\x01\x02", older));
  EXPECT_EQ(older.fields(), std::tuple(1U, 2U, 0U, 0U));
  CodeMoved newer;
  ASSERT_TRUE(decode_record("\x01\x02\x03\x04\x05\x06", newer));
  EXPECT_EQ(newer.fields(), std::tuple(1U, 2U, 3U, 4U));
}

TEST(Records, AreMalformedIfAFieldRunsPastTheirEnd) {
  Warning warning;
  EXPECT_FALSE(
      decode_record("\x05"
                    "abc",
                    warning));
  End end;
  EXPECT_FALSE(decode_record("\x80", end));
}

}  // namespace
}  // namespace jitscope::format
