#include "analysis/model/unrecorded_events.h"

#include <gmock/gmock.h>
#include <jitscope/jitscope.h>

#include "support/test_recording.h"

namespace jitscope::testing {
namespace {

using analysis::EventKind;
using ::testing::ElementsAre;

// A warning as the first releases wrote it.
struct WarningWithoutKinds {
  std::string_view message;
  JITSCOPE_FIELDS(message)
};

// The names of the kinds that the process with the warning does not record. A second process has no warning.
template <class Warning>
std::vector<std::string> unrecorded_after(const Warning& warning) {
  TestRecording recording;
  std::string payload;
  format::encode(payload, warning);
  recording.writer().write_encoded(1, format::RecordType::warning, payload);
  recording.writer().write(2, format::Process{.pid = 8});
  const analysis::Profile profile = load(recording.finish());
  EXPECT_THAT(profile.warnings, ElementsAre(warning.message));
  std::vector<std::string> names;
  for (const EventKind kind : {EventKind::collections, EventKind::compiles, EventKind::deopts,
                               EventKind::moves, EventKind::evictions}) {
    const std::vector<bool> records = analysis::processes_that_record(profile, kind);
    if (!records.at(0)) names.emplace_back(name_of(kind));
    EXPECT_TRUE(records.at(1));
  }
  return names;
}

TEST(UnrecordedEvents, AreThoseThatTheProcessFlagged) {
  const auto flagged = [](uint32_t kinds) { return unrecorded_after(format::Warning{"any words", kinds}); };
  EXPECT_THAT(flagged(JITSCOPE_UNRECORDED_COLLECTIONS), ElementsAre("collections"));
  EXPECT_THAT(flagged(JITSCOPE_UNRECORDED_COMPILES), ElementsAre("compiles"));
  EXPECT_THAT(flagged(JITSCOPE_UNRECORDED_DEOPTS), ElementsAre("deopts"));
  EXPECT_THAT(flagged(JITSCOPE_UNRECORDED_MOVES), ElementsAre("moves"));
  EXPECT_THAT(flagged(JITSCOPE_UNRECORDED_EVICTIONS), ElementsAre("evictions"));
  EXPECT_EQ(flagged(JITSCOPE_UNRECORDED_EVENTS).size(), 5U);
}

TEST(UnrecordedEvents, DoNotDependOnTheWording) {
  EXPECT_THAT(unrecorded_after(format::Warning{"x, so the recording has no deopts"}), ElementsAre());
  EXPECT_THAT(unrecorded_after(format::Warning{"x, so only its native code is named"}), ElementsAre());
}

TEST(UnrecordedEvents, AreKnownInRecordingsWithoutFlags) {
  const auto worded = [](std::string_view message) { return unrecorded_after(WarningWithoutKinds{message}); };
  EXPECT_THAT(worded("this is not Dart 3, so the recording has no collections or deopts"),
              ElementsAre("collections", "deopts"));
  EXPECT_THAT(worded("x, so the profile has no hot lines, inlined functions, class names or deopts"),
              ElementsAre("deopts"));
  EXPECT_THAT(worded("Dart 9 is not a version that we know, so its isolates and JIT code are not named"),
              ElementsAre("compiles", "moves", "evictions"));
  EXPECT_EQ(worded("x, so only its native code is named").size(), 5U);
  EXPECT_THAT(worded("this Node is stripped, so baseline code has no lines, and deopts no reasons"),
              ElementsAre());
}

}  // namespace
}  // namespace jitscope::testing
