#include <gmock/gmock.h>

#include "analysis/calls/call_summary.h"
#include "analysis/cpu/hot_spots.h"
#include "analysis/model/health.h"
#include "base/error.h"
#include "interop/output/exporters.h"
#include "support/random.h"
#include "support/test_recording.h"

namespace jitscope::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Four chunks with one sample each. The third reuses the address of the first's function.
struct FourChunks {
  std::vector<size_t> ends;
  std::string bytes;

  explicit FourChunks(format::Codec codec = format::Codec::zstd) {
    TestRecording recording(codec);
    for (const char* name : {"A", "", "B"}) {
      if (*name != '\0') recording.code(0x1000, name);
      recording.sample({0x1000});
      ends.push_back(recording.end_chunk());
    }
    recording.sample({0x1000});
    bytes = recording.finish();
    ends.push_back(bytes.size());
  }
};

TEST(Reader, ReadsRawAndCompressedChunks) {
  for (const auto codec : {format::Codec::raw, format::Codec::zstd}) {
    const auto profile = load(FourChunks(codec).bytes);
    EXPECT_THAT(stacks_of(profile), ElementsAre("A", "A", "B", "B"));
    EXPECT_TRUE(analysis::is_complete(profile));
    EXPECT_THAT(analysis::all_warnings(profile), ElementsAre());
  }
}

TEST(Reader, ShowsEveryWholeChunkOfAFileCutAtAnyByte) {
  const FourChunks file;
  for (size_t size = 0; size < format::kFileHeaderSize; ++size)
    EXPECT_THROW(load(file.bytes.substr(0, size)), Error);
  for (size_t size = format::kFileHeaderSize; size < file.bytes.size(); ++size) {
    const auto profile = load(file.bytes.substr(0, size));
    const size_t whole = std::upper_bound(file.ends.begin(), file.ends.end(), size) - file.ends.begin();
    ASSERT_EQ(profile.samples.size(), whole) << size;
    ASSERT_FALSE(analysis::is_complete(profile));
    ASSERT_THAT(analysis::all_warnings(profile), Contains(HasSubstr("cut at byte " + std::to_string(size))));
  }
}

TEST(Reader, LosesOnlyTheChunkInWhichAnyByteIsChangedOrMissing) {
  const FourChunks file;
  for (size_t at = file.ends[0]; at < file.ends[1]; ++at) {
    std::string changed = file.bytes;
    changed[at] ^= 0x10;
    for (const std::string& bytes : {changed, std::string(file.bytes).erase(at, 1)}) {
      const auto profile = load(bytes);
      ASSERT_THAT(stacks_of(profile), ElementsAre("A", "B", "B")) << at;
      ASSERT_FALSE(analysis::is_complete(profile));
      ASSERT_THAT(profile.file.problems,
                  ElementsAre(HasSubstr("chunk at byte " + std::to_string(file.ends[0]))));
    }
  }
}

TEST(Reader, GivesNoStaleNameAfterLosingCodeEvents) {
  FourChunks file;
  file.bytes[file.ends[2] - 1] ^= 1;
  EXPECT_THAT(stacks_of(load(file.bytes)), ElementsAre("A", "A", "[unknown]"));
}

TEST(Reader, GivesNoWrongStackAfterLosingTheChunkThatStoredIt) {
  TestRecording recording;
  recording.code(0x1000, "A");
  recording.code(0x2000, "B");
  recording.sample({0x1000});
  recording.end_chunk();
  recording.sample({0x1000, 0x2000});
  const size_t end = recording.end_chunk();
  recording.sample({0x2000}, 5);
  recording.sample({0x1000, 0x2000}, 6);
  recording.end_chunk();
  recording.sample({0x1000}, 7);
  std::string bytes = recording.finish();
  bytes[end - 1] ^= 1;
  const auto profile = load(bytes);
  EXPECT_THAT(stacks_of(profile), ElementsAre("A", "[unknown]", "[unknown]", "A"));
  EXPECT_EQ(analysis::total_time(profile), 19U);
  EXPECT_THAT(profile.file.problems, Contains(HasSubstr("2 later samples have no stack")));
}

TEST(Reader, SkipsAndCountsUnknownRecords) {
  TestRecording recording;
  recording.code(0x1000, "A");
  recording.writer().write_encoded(1, static_cast<format::RecordType>(9999), "from the future");
  recording.sample({0x1000});
  const auto profile = load(recording.finish());
  EXPECT_THAT(stacks_of(profile), ElementsAre("A"));
  EXPECT_EQ(profile.file.unknown_records, 1U);
  EXPECT_TRUE(analysis::is_complete(profile));
}

TEST(Reader, SurvivesNonsenseThatHasValidChecksums) {
  uint64_t malformed = 0;
  for (uint64_t seed = 0; seed < 300; ++seed) {
    Random random(seed);
    TestRecording recording;
    recording.sample({1});
    for (int i = 0; i < 60; ++i) {
      std::string payload(random.below(24), '\0');
      for (char& byte : payload) byte = static_cast<char>(random.below(random.one_in(8) ? 256 : 4));
      recording.writer().write_encoded(1, static_cast<format::RecordType>(1 + random.below(27)), payload);
      if (random.one_in(4)) recording.end_chunk();
    }
    const auto profile = load(recording.finish());
    malformed += profile.file.malformed_records;
    Nanos self = 0;
    for (const auto& row : hot_spots(profile, analysis::Attribution(profile), analysis::Granularity::line))
      self += row.self;
    ASSERT_EQ(self, analysis::total_time(profile)) << seed;
    analysis::summarize_calls(profile);
    for (const auto& exporter : interop::exporters()) {
      try {
        ASSERT_FALSE(exporter.write(profile).content.empty());
      } catch (const Error&) {
        ASSERT_TRUE(exporter.needs.code_history) << "only the formats for one process may refuse";
      }
    }
  }
  EXPECT_GT(malformed, 0U);
}

}  // namespace
}  // namespace jitscope::testing
