#include "recorder/output/jitdump_unwinding.h"

#include <gmock/gmock.h>

namespace jitscope::testing {
namespace {

using capture::ForeignFrameRules;
using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::IsEmpty;
using ::testing::SizeIs;

// clang-format off
#ifdef __aarch64__
// For 16 bytes of code that start with `stp x29, x30, [sp, -32]!; mov x29, sp`.
constexpr std::array<uint8_t, 72> kTable = {
    20, 0, 0, 0,  0, 0, 0, 0,  1, 'z', 'R', 0, 4, 0x78, 30, 1, 0x1b,  0x0c, 31, 0,  0, 0, 0, 0,
    24, 0, 0, 0,  28, 0, 0, 0,  0xd0, 0xff, 0xff, 0xff,  16, 0, 0, 0,  0,
    0x41, 0x0e, 32, 0x9d, 4, 0x9e, 3,  0x41, 0x0d, 29,  0,
    1, 0x1b, 0x03, 0x3b,  0xc8, 0xff, 0xff, 0xff,  1, 0, 0, 0,  0xbc, 0xff, 0xff, 0xff,  0xe4, 0xff, 0xff, 0xff};
const auto kRules = ElementsAre(FieldsAre(0, 0, 0, 0), FieldsAre(4, 0, 32, 32), FieldsAre(8, 1, 32, 32));
#else
// For 16 bytes of code that start with `push %rbp; mov %rsp,%rbp`.
constexpr std::array<uint8_t, 72> kTable = {
    20, 0, 0, 0,  0, 0, 0, 0,  1, 'z', 'R', 0, 1, 0x78, 16, 1, 0x1b,  0x0c, 7, 8,  0x90, 1,  0, 0,
    24, 0, 0, 0,  28, 0, 0, 0,  0xd0, 0xff, 0xff, 0xff,  16, 0, 0, 0,  0,
    0x41, 0x0e, 16, 0x86, 2,  0x43, 0x0d, 6,  0, 0, 0,
    1, 0x1b, 0x03, 0x3b,  0xc8, 0xff, 0xff, 0xff,  1, 0, 0, 0,  0xbc, 0xff, 0xff, 0xff,  0xe4, 0xff, 0xff, 0xff};
const auto kRules = ElementsAre(FieldsAre(0, 0, 0, 0), FieldsAre(1, 0, 8, 8), FieldsAre(4, 1, 8, 8));
#endif
// clang-format on

perf_files::JitdumpEvent load_at(Address start) {
  return {.code = {.start = start, .size = 16},
          .unwinding = {reinterpret_cast<const char*>(kTable.data()), kTable.size()},
          .unwinding_header_size = 20};
}

std::vector<ForeignFrameRules::Code> sent_by(recorder::JitdumpUnwinding& unwinding) {
  std::vector<ForeignFrameRules::Code> sent;
  unwinding.flush([&](const ForeignFrameRules& message) {
    EXPECT_LE(format::encoded_size(message), ForeignFrameRules::kMaxSize + 2);
    sent.insert(sent.end(), message.code.begin(), message.code.end());
    return true;
  });
  return sent;
}

TEST(JitdumpUnwinding, RulesFollowTheirCodeAndEndWithIt) {
  recorder::JitdumpUnwinding unwinding;
  unwinding.add(load_at(0x1000));
  unwinding.add({.code = {.start = 0x2000, .size = 16}, .from = 0x1000});
  unwinding.add({.code = {.start = 0x3000, .size = 4}});
  unwinding.add({.code = {.start = 0x2008, .size = 4}});
  EXPECT_THAT(sent_by(unwinding),
              ElementsAre(FieldsAre(0x1000, 16, kRules), FieldsAre(0x1000, 16, IsEmpty()),
                          FieldsAre(0x2000, 16, kRules), FieldsAre(0x2008, 4, IsEmpty())));
}

TEST(JitdumpUnwinding, RulesWaitForRoomAndGoInPieces) {
  recorder::JitdumpUnwinding unwinding;
  for (Address i = 1; i <= 5000; ++i) unwinding.add(load_at(i * 16));
  unwinding.flush([](const ForeignFrameRules& /*message*/) { return false; });
  EXPECT_THAT(sent_by(unwinding), SizeIs(5000));
  EXPECT_THAT(sent_by(unwinding), IsEmpty());
}

}  // namespace
}  // namespace jitscope::testing
