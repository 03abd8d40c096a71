#include <gmock/gmock.h>

#include "v8/allocations/slow_paths.h"

namespace jitscope::v8 {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

std::span<const uint8_t> bytes_of(const std::vector<uint32_t>& code) {
  return {reinterpret_cast<const uint8_t*>(code.data()), code.size() * sizeof code[0]};
}

constexpr uint64_t kMap = 0x665544332211;

// An inline allocation, as TurboFan makes it.
std::vector<uint32_t> allocation() {
  return {0xf85d0346,  //  0: ldur x6, [x26, #-48]
          0xf85d8348,  //  4: ldur x8, [x26, #-40]
          0x9101a0c9,  //  8: add x9, x6, #104
          0xeb08013f,  // 12: cmp x9, x8
          0x540000c2,  // 16: b.hs 40
          0xf81d0349,  // 20: stur x9, [x26, #-48]
          0x910004c6,  // 24: add x6, x6, #1
          0x580000eb,  // 28: ldr x11, 56
          0xf81ff0cb,  // 32: stur x11, [x6, #-1]
          0xd65f03c0,  // 36: ret
          0xd63f0200,  // 40: blr x16
          0xd503201f,  // 44: nop
          0x17fffff9,  // 48: b 20
          0xd503201f,  // 52: nop
          0x44332211, 0x6655};
}

TEST(SlowPaths, OfAnAllocationBelongToTheFirstStoreToItsObject) {
  EXPECT_THAT(find_allocation_slow_paths(bytes_of(allocation())), ElementsAre(SlowPath{40, 32, kMap}));
}

TEST(SlowPaths, GiveAMapThatOnlyTheyLoad) {
  std::vector<uint32_t> code = allocation();
  code[7] = 0xd503201f;   // nop
  code[11] = 0x5800006b;  // ldr x11, 56
  EXPECT_THAT(find_allocation_slow_paths(bytes_of(code)), ElementsAre(SlowPath{40, 32, kMap}));
}

TEST(SlowPaths, HaveNoMapThatIsAnotherRegistersOrTheIsolates) {
  for (const uint32_t load : {0x580000ecU /* ldr x12, 56 */, 0xf940f34bU /* ldr x11, [x26, #480] */}) {
    std::vector<uint32_t> code = allocation();
    code[7] = load;
    EXPECT_THAT(find_allocation_slow_paths(bytes_of(code)), ElementsAre(SlowPath{40, 32, 0}));
  }
}

TEST(SlowPaths, DoNotStartAtACheckOfAnArraysBounds) {
  std::vector<uint32_t> code = allocation();
  code[1] = 0xf84070a8;  // ldur x8, [x5, #7]
  EXPECT_THAT(find_allocation_slow_paths(bytes_of(code)), IsEmpty());
}

TEST(SlowPaths, AreNotLookedForOutsideTheCode) {
  const std::vector<uint32_t> code = allocation();
  for (size_t size = 0; size <= 40; ++size) {
    EXPECT_THAT(find_allocation_slow_paths(bytes_of(code).first(size)), IsEmpty());
    EXPECT_THAT(find_maglev_slow_paths(bytes_of(code).first(size), 0), IsEmpty());
  }
}

TEST(SlowPaths, OfMaglevAreWhatJumpsForwardPastTheLastNode) {
  const std::vector<uint32_t> code = {0x54000040,   //  0: b.eq 8, in the main code
                                      0x37100071,   //  4: tbnz w17, #2, 16
                                      0x94000003,   //  8: bl 20
                                      0xd65f03c0,   // 12: ret
                                      0x34000043,   // 16: cbz w3, 24
                                      0x17fffffd,   // 20: b 8
                                      0x17fffffc};  // 24: b 8
  EXPECT_THAT(find_maglev_slow_paths(bytes_of(code), 12), ElementsAre(SlowPath{16, 4}, SlowPath{24, 16}));
}

}  // namespace
}  // namespace jitscope::v8
