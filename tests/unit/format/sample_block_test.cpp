#include "format/sample_block.h"

#include <gtest/gtest.h>

#include <array>

#include "support/random.h"

namespace jitscope::format {
namespace {

using testing::Random;

uint64_t of_any_width(Random& random) { return random.any() >> random.below(64); }

TEST(BitStream, ReturnsRandomValuesUnchanged) {
  constexpr int kValues = 20'000;
  BitWriter writer;
  Random random(1);
  for (int i = 0; i < kValues; ++i) {
    writer.number(of_any_width(random), i % 14);
    writer.choice(random.below(i + 1), i + 1);
    writer.distance(of_any_width(random));
  }
  const std::string bytes = writer.take();
  BitReader reader(bytes);
  Random again(1);
  for (int i = 0; i < kValues; ++i) {
    ASSERT_EQ(reader.number(i % 14), of_any_width(again));
    ASSERT_EQ(reader.choice(i + 1), again.below(i + 1));
    ASSERT_EQ(reader.distance(), of_any_width(again));
  }
  EXPECT_TRUE(reader.ok());
  reader.bits(8);
  EXPECT_FALSE(reader.ok());
}

TEST(BitStream, IsEncodedAsSpecified) {
  BitWriter writer;
  writer.number(22, 2);  // 0 0 0 1, and then 0110 from its lowest bit.
  writer.choice(4, 5);   // 0 0, and 1.
  writer.choice(3, 5);   // 1 1.
  EXPECT_EQ(writer.take(), "\x68\x1c");
  writer.distance(0x123);  // Width 2 in four bits, and then 0x23 in eight.
  EXPECT_EQ(writer.take(), "\x32\x02");
}

// Stacks of a few threads that grow and shrink, with addresses that are known, near a known one, or anywhere.
struct Blocks {
  std::vector<std::string> payloads;
  std::vector<std::vector<Sample>> samples;

  Blocks(uint64_t seed, size_t count, size_t most_samples) {
    Random random(seed);
    SampleBlockWriter writer;
    std::array<std::vector<Address>, 4> stacks;
    const auto amount = [&] { return random.one_in(9) ? of_any_width(random) : 1000 * random.below(2000); };
    while (payloads.size() < count) {
      std::vector<Sample>& own = samples.emplace_back();
      for (size_t left = 1 + random.below(most_samples); left > 0 && !writer.is_full(); --left) {
        const auto tid = static_cast<uint32_t>(random.below(stacks.size()));
        std::vector<Address>& frames = stacks[tid];
        frames.resize(frames.size() - random.below(frames.size() + 1) / (1 + random.below(4)));
        while (!random.one_in(7))
          frames.push_back(random.one_in(9) ? of_any_width(random)
                                            : random.below(random.one_in(2) ? 3 : 4000));
        own.push_back({{amount(), tid, amount(), static_cast<ThreadState>(random.below(2)),
                        static_cast<StackEnd>(random.below(3))},
                       frames});
        writer.add(own.back(), own.size() / 2 * 3);
      }
      payloads.push_back(writer.take());
    }
  }

  // Each sample must come back at its position, and with its own stack or none. Returns how many had none.
  size_t read(size_t block, SampleBlockReader& reader) const {
    EXPECT_TRUE(reader.start(payloads[block]));
    size_t unknown = 0;
    for (size_t i = 0; i < samples[block].size(); ++i) {
      const Sample& sample = samples[block][i];
      const uint64_t position = (i + 1) / 2 * 3;
      StoredSample stored;
      if (!reader.is_due(position) || (position > 0 && reader.is_due(position - 1)) || !reader.read(stored) ||
          stored.head != sample.head ||
          (stored.node != 0 && stored.tree->frames_of(stored.node) != sample.frames)) {
        ADD_FAILURE() << "sample " << i << " of block " << block;
        break;
      }
      if (stored.node == 0 && !sample.frames.empty()) ++unknown;
    }
    EXPECT_FALSE(reader.is_due(UINT64_MAX));
    return unknown;
  }
};

TEST(SampleBlocks, ReturnRandomSamplesUnchangedAcrossFullTrees) {
  const Blocks blocks(2, 30, 2500);
  SampleBlockReader reader;
  for (size_t i = 0; i < blocks.payloads.size(); ++i) ASSERT_EQ(blocks.read(i, reader), 0U);
  SampleBlock last;
  ASSERT_TRUE(decode_record(blocks.payloads.back(), last));
  EXPECT_GT(last.tree, 0U);
}

TEST(SampleBlocks, GiveNoWrongStackAfterALossAndRecoverWithTheNextTree) {
  constexpr size_t kSecondTree = 256;
  const Blocks blocks(3, kSecondTree + 10, 20);
  for (const size_t missing : {size_t{0}, size_t{100}, kSecondTree - 2}) {
    SampleBlockReader reader;
    size_t unknown = 0;
    for (size_t i = 0; i < kSecondTree; ++i) unknown += i != missing ? blocks.read(i, reader) : 0;
    EXPECT_GT(unknown, 0U);
    EXPECT_GE(reader.lost_stacks(), unknown);
    for (size_t i = kSecondTree; i < blocks.payloads.size(); ++i) ASSERT_EQ(blocks.read(i, reader), 0U);
  }
}

TEST(SampleBlocks, RefuseACountThatTheirBitsCannotHold) {
  const Blocks blocks(4, 1, 20);
  SampleBlock block;
  ASSERT_TRUE(decode_record(blocks.payloads[0], block));
  block.count = UINT64_MAX;
  std::string payload;
  encode(payload, block);
  SampleBlockReader reader;
  ASSERT_TRUE(reader.start(payload));
  size_t count = 0;
  for (StoredSample sample; reader.read(sample);) ++count;
  EXPECT_EQ(count, blocks.samples[0].size());
  EXPECT_FALSE(reader.is_due(UINT64_MAX));
}

TEST(SampleBlocks, StoreAKnownStackOfASteadyThreadInUnderFiveBytes) {
  SampleBlockWriter writer;
  Random random(5);
  constexpr Nanos kSamples = 10'000;
  constexpr Nanos kPeriod = 1'000'000;
  for (Nanos i = 0; i < kSamples; ++i) {
    const Nanos jitter = random.below(4) * kSampleResolution;
    writer.add({{i * kPeriod + jitter, 7, kPeriod + jitter}, std::vector<Address>(60, 1 + random.below(40))},
               0);
  }
  EXPECT_LT(writer.take().size(), 5 * kSamples);
}

}  // namespace
}  // namespace jitscope::format
