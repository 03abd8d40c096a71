#include "format/record_dispatch.h"

#include <gtest/gtest.h>

namespace jitscope::format {
namespace {

TEST(RecordDispatch, DecodesOnlyWhatTheVisitorTakes) {
  using Result = RecordHandler::Result;
  std::string seen;
  const Overloaded visit{[&](const Warning& warning) { seen += warning.message; },
                         [&](const End& end) { seen += std::to_string(end.time); }};
  EXPECT_EQ(dispatch_record(RecordType{4}, "\x02hi", visit), Result::handled);
  EXPECT_EQ(dispatch_record(RecordType{3}, "\x07", visit), Result::handled);
  EXPECT_EQ(dispatch_record(kTypeOf<Warning>, "\x09hi", visit), Result::malformed);
  EXPECT_EQ(dispatch_record(kTypeOf<Marker>, "\xff", visit), Result::unknown);
  EXPECT_EQ(dispatch_record(RecordType{99}, "", visit), Result::unknown);
  EXPECT_EQ(seen, "hi7");
}

TEST(RecordDispatch, LetsAProgramSendNoRecordOfTheRecorder) {
  EXPECT_EQ(origin_of(RecordType::code_added), Origin::program);
  for (const RecordType type : {RecordType::end, RecordType::stream, RecordType::counters, RecordType{99}})
    EXPECT_EQ(origin_of(type), Origin::recorder);
}

}  // namespace
}  // namespace jitscope::format
