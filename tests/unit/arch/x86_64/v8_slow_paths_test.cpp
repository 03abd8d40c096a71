#include <gmock/gmock.h>

#include <string>

#include "v8/allocations/slow_paths.h"

namespace jitscope::v8 {
namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

std::span<const uint8_t> bytes_of(const std::string& code) {
  return {reinterpret_cast<const uint8_t*>(code.data()), code.size()};
}

const std::string kCheckLimit = "\x49\x39\x7d\x58";                        // cmp [r13 + 88], rdi
const std::string kBumpTop = "\x49\x89\x7d\x50\x48\x83\xc1\x01";           // mov [r13 + 80], rdi; add rcx, 1
const std::string kLoadMap = "\x48\xbf\x11\x22\x33\x44\x55\x66\x00\x00"s;  // mov rdi, MAP
const std::string kStoreMap = "\x48\x89\x79\xff";                          // mov [rcx - 1], rdi
const std::string kFiller(64, '\x90');
constexpr uint64_t kMap = 0x665544332211;

TEST(SlowPaths, OfAnAllocationBelongToTheFirstStoreToItsObject) {
  const std::string fast = kBumpTop + kLoadMap + kStoreMap + kFiller;
  const std::string jumps_if_full = kCheckLimit + "\x0f\x86\x28\x00\x00\x00"s + fast;
  EXPECT_THAT(find_allocation_slow_paths(bytes_of(jumps_if_full)), ElementsAre(SlowPath{50, 28, kMap}));
  const std::string jumps_if_free = kCheckLimit + "\x77\x05\xe9\x28\x00\x00\x00"s + fast;
  EXPECT_THAT(find_allocation_slow_paths(bytes_of(jumps_if_free)), ElementsAre(SlowPath{51, 29, kMap}));
}

TEST(SlowPaths, GiveAMapThatOnlyTheyLoad) {
  const std::string code = kCheckLimit + "\x76\x4c" + kBumpTop + kStoreMap + kFiller + kLoadMap + kFiller;
  EXPECT_THAT(find_allocation_slow_paths(bytes_of(code)), ElementsAre(SlowPath{82, 14, kMap}));
}

TEST(SlowPaths, HaveNoMapThatIsAnotherRegistersOrAnotherObjects) {
  const std::string start = kCheckLimit + "\x76\x50" + kBumpTop;
  const std::string other_register = kLoadMap + "\x48\x89\x71\xff";
  const std::string other_object = "\x48\x89\x79\x07" + kCheckLimit + kLoadMap + kStoreMap;
  for (const std::string& rest : {other_register, other_object}) {
    const std::vector<SlowPath> paths =
        find_allocation_slow_paths(bytes_of(std::string(start).append(rest).append(kFiller)));
    ASSERT_EQ(paths.size(), 1);
    EXPECT_EQ(paths[0].map, 0);
  }
}

TEST(SlowPaths, AreNotLookedForOutsideTheCode) {
  const std::string code =
      kCheckLimit + "\x0f\x86\x28\x00\x00\x00"s + kBumpTop + kLoadMap + kStoreMap + kFiller;
  for (size_t size = 0; size <= 50; ++size) {
    const std::vector<uint8_t> cut(code.begin(), code.begin() + size);
    EXPECT_THAT(find_allocation_slow_paths(cut), IsEmpty());
    EXPECT_THAT(find_maglev_slow_paths(cut, 0), IsEmpty());
  }
}

TEST(SlowPaths, OfMaglevAreWhatJumpsForwardPastTheLastNode) {
  const std::string code =
      "\x0f\x84\x04\x00\x00\x00"s    // To 10, in the main code.
      "\x0f\x85\x12\x00\x00\x00"s +  // To 30.
      kFiller.substr(0, 18) +
      "\x0f\x80\x05\x00\x00\x00"s  // From one slow path to the next.
      "\xe9\xe3\xff\xff\xff" +     // Back.
      kFiller;
  EXPECT_THAT(find_maglev_slow_paths(bytes_of(code), 20), ElementsAre(SlowPath{30, 6}, SlowPath{41, 30}));
}

}  // namespace
}  // namespace jitscope::v8
