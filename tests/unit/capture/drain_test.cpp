#include "capture/transport/drain.h"

#include <gmock/gmock.h>

#include "analysis/model/health.h"
#include "capture/session/emitter.h"
#include "support/test_recording.h"

namespace jitscope::capture {
namespace {

using ::testing::Contains;
using ::testing::FieldsAre;
using ::testing::HasSubstr;

class DrainTest : public ::testing::Test, public Drain::Sink {
 protected:
  bool write(format::RecordType /*type*/, std::string_view /*payload*/) override { return accepts; }
  void write(const format::Sample& /*sample*/) override {}
  void write(const format::Allocation& /*allocation*/) override {}

  // The program's own count, as it stands once it has begun one more record.
  void begin_pause() { ++emitter.state().produced[static_cast<size_t>(Kind::gc)]; }

  analysis::Profile finish() {
    drain.finish(format::Ending::exited);
    return testing::load(recording.finish());
  }

  Descriptor memory;
  Emitter emitter{Channel::create(4096, memory)};
  std::unique_ptr<Channel> reader = Channel::open(memory);
  testing::TestRecording recording;
  Drain drain{*reader, *this, recording.writer(), 1};
  bool accepts = true;
};

TEST_F(DrainTest, ARecordThatVanishesBreaksTheEquationAndIsReported) {
  emitter.emit(format::GcBegin{});
  begin_pause();
  const analysis::Profile profile = finish();
  EXPECT_THAT(analysis::total_counters(profile), Contains(FieldsAre("gc", 2, 1, 0)));
  EXPECT_THAT(analysis::all_warnings(profile), Contains(HasSubstr("1 of 2 records")));
}

TEST_F(DrainTest, AHalfWrittenRecordIsLost) {
  ASSERT_TRUE(emitter.channel().ring().reserve(8));
  begin_pause();
  emitter.emit(format::GcBegin{});
  EXPECT_THAT(analysis::total_counters(finish()), Contains(FieldsAre("gc", 2, 1, 1)));
}

TEST_F(DrainTest, AMalformedRecordIsLost) {
  accepts = false;
  emitter.emit(format::GcBegin{});
  EXPECT_THAT(analysis::total_counters(finish()), Contains(FieldsAre("gc", 1, 0, 1)));
}

}  // namespace
}  // namespace jitscope::capture
