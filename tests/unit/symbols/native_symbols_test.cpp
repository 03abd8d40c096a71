#include <gmock/gmock.h>

#include "capture/unwind/process_memory.h"
#include "elf/loaded_object.h"
#include "support/test_recording.h"
#include "symbols/demangle.h"

namespace jitscope::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// A recording with one sample in demangle(), and no symbols of its own.
analysis::Profile sample_own_code(const std::string& path, bool right_build) {
  const auto address = reinterpret_cast<Address>(&symbols::demangle);
  const auto object = elf::find_loaded_object(address).value_or(elf::LoadedObject());
  capture::ProcessMemory memory;
  TestRecording recording;
  recording.write(format::Module{object.start, object.end - object.start, object.bias, path,
                                 right_build ? object.build_id(memory) : "other"});
  recording.sample({address});
  return load(recording.finish());
}

TEST(NativeSymbols, AreReadFromDiskIfTheRecordingLacksThem) {
  EXPECT_THAT(stacks_of(sample_own_code("/proc/self/exe", true)),
              ElementsAre(HasSubstr("jitscope::symbols::demangle")));
}

TEST(NativeSymbols, AreNeverTakenFromAnotherBuild) {
  const auto profile = sample_own_code("/proc/self/exe", false);
  EXPECT_THAT(stacks_of(profile), ElementsAre("[unknown in exe]"));
  EXPECT_THAT(profile.warnings, ElementsAre(HasSubstr("not the build that was recorded")));
}

TEST(NativeSymbols, SayWhichBinaryIsMissing) {
  EXPECT_THAT(sample_own_code("/no/such/lib.so", true).warnings,
              ElementsAre(HasSubstr("/no/such/lib.so are not named: No such file")));
}

TEST(Demangle, GivesNamesAsTheirAuthorsWroteThem) {
  EXPECT_EQ(symbols::demangle("_ZN4node5StartEiPPc"), "node::Start");
  EXPECT_EQ(symbols::demangle("_ZN4node5StartEiPPc.cold"), "node::Start");
  EXPECT_EQ(symbols::demangle("_ZN4core3fmt5write17h0123456789abcdefE"), "core::fmt::write");
  EXPECT_EQ(symbols::demangle("uv__io_poll.part.0"), "uv__io_poll");
  EXPECT_EQ(symbols::demangle("memcpy@@GLIBC_2.14"), "memcpy");
  EXPECT_EQ(symbols::demangle("runtime.main"), "runtime.main");
}

}  // namespace
}  // namespace jitscope::testing
