// What a host can say about binaries, and about code and events that have no address.

#include <cstddef>

#include "analysis/events/jit_summary.h"
#include "capture/unwind/process_memory.h"
#include "elf/loaded_object.h"
#include "support/api_test.h"
#include "support/temporary_folder.h"
#include "support/test_recording.h"

namespace jitscope::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using DescriptionsTest = ApiTest;

TEST_F(DescriptionsTest, ADeoptCanNameItsFunctionAndACollectionItsReasonLate) {
  start();
  jitscope_deopt deopt{.struct_size = sizeof deopt,
                       .reason = text("overflow"),
                       .line = 9,
                       .function = {text("sum"), text("a.js"), 3},
                       .file = text("b.js")};
  EXPECT_EQ(jitscope_code_deoptimized(&deopt), JITSCOPE_OK);
  deopt.struct_size = offsetof(jitscope_deopt, function);  // As version 0.2 had it.
  EXPECT_EQ(jitscope_code_deoptimized(&deopt), JITSCOPE_INVALID_ARGUMENT);
  deopt = {.struct_size = sizeof deopt, .reason = text("overflow")};
  EXPECT_EQ(jitscope_code_deoptimized(&deopt), JITSCOPE_OK);
  jitscope_gc_begin("minor", "early");
  jitscope_gc_end("late");
  jitscope_gc_begin("pause", "early");
  jitscope_gc_end_as("major", nullptr);
  const analysis::Profile profile = stop();

  ASSERT_EQ(profile.deopts.size(), 2U);
  const analysis::Frame& frame = profile.frames[profile.deopts[0].frame];
  EXPECT_EQ(std::tuple(profile.functions[frame.function].name, profile.texts[frame.file], frame.line),
            std::tuple("sum", "b.js", 9U));
  EXPECT_EQ(profile.functions[profile.deopts[1].function].name, "[unknown]");
  EXPECT_EQ(profile.texts[profile.pauses.at(0).reason], "late");
  EXPECT_EQ(profile.texts[profile.pauses.at(1).kind], "major");
  EXPECT_EQ(profile.texts[profile.pauses.at(1).reason], "early");
}

TEST_F(DescriptionsTest, BadRulesAndBinariesAreRefused) {
  start();
  const std::array<jitscope_frame_rule, 2> backwards = {{{.offset = 4}, {.offset = 0}}};
  jitscope_code code = code_at(0x1000, 16, "f");
  code.frame_rule_count = backwards.size();
  EXPECT_EQ(jitscope_code_added(&code), JITSCOPE_INVALID_ARGUMENT);
  code.frame_rules = backwards.data();
  EXPECT_EQ(jitscope_code_added(&code), JITSCOPE_INVALID_ARGUMENT);

  EXPECT_EQ(jitscope_binary_added(nullptr), JITSCOPE_INVALID_ARGUMENT);
  jitscope_binary binary{.struct_size = sizeof binary, .address = 0x1000};
  EXPECT_EQ(jitscope_binary_added(&binary), JITSCOPE_NOT_FOUND);
  binary = {.struct_size = sizeof binary,
            .address = reinterpret_cast<uint64_t>(&code),
            .path = "no ELF header there"};
  EXPECT_EQ(jitscope_binary_added(&binary), JITSCOPE_NOT_FOUND);
}

TEST(Labels, NameFramesAndCountCompiledCodeOnce) {
  constexpr Address kOuter = format::kLabelBit | 1;
  constexpr Address kInner = format::kLabelBit | 2;
  TestRecording recording;
  for (int repeat = 0; repeat < 2; ++repeat) {
    recording.write(format::Label{.address = kOuter, .compiled = true, .tier = "ion", .function = {"outer"}});
    recording.write(format::Label{
        .address = kInner, .inlined = true, .compiled = true, .tier = "ion", .function = {"inner"}});
  }
  recording.sample({kOuter, kInner, format::kLabelBit | 3});
  const analysis::Profile profile = load(recording.finish());
  EXPECT_THAT(stacks_of(profile), ElementsAre("outer;inner;[unknown]"));
  EXPECT_TRUE(profile.frames[profile.stacks.frames_of(profile.samples[0].stack)[1]].inlined);
  const analysis::JitSummary jit = analysis::summarize_jit(profile);
  EXPECT_EQ(std::tie(jit.loads, jit.inferred), std::tuple(1U, 1U));
}

TEST(NamelessFrames, AreOneFrameNamedAfterTheFunctionThatLedThere) {
  TestRecording recording;
  recording.write(format::Binary{
      .start = 0x10000, .size = 0x1000, .bias = 0x10000, .path = "/engine", .name = "[engine]"});
  recording.write(format::Module{0x10000, 0x800, 0x10000, "/another/name/for/it"});
  recording.write(format::Module{0x20000, 0x1000, 0x20000, "/library"});
  for (const char* path : {"/engine", "/library"}) {
    recording.write(format::NativeSymbol{path, "", 0, 0x100, {{"exported"}}});
    recording.write(format::NativeSymbol{path, "", 0x100, 0xf00});
  }
  recording.code(0x1000, "script");
  recording.code(0x2000, "builtin", format::CodeKind::stub);
  recording.sample({0x1000, 0x10200, 0x10300});
  recording.sample({0x2000, 0x10200, 0x10300, 0x20200});
  recording.sample({0x20000, 0x20200, 0x20300, 0x10200});
  recording.sample({0x2000, 0x20200, 0x20300});
  EXPECT_THAT(stacks_of(load(recording.finish())),
              ElementsAre("script;[engine]", "builtin;[inside builtin];[unknown in library]",
                          "exported;[inside exported];[engine]", "builtin;[unknown in library]"));
}

// A sample in a part of this program's own file that has no symbol.
analysis::Profile with_symbol_file(std::string_view content) {
  const TemporaryFolder folder;
  const std::string path = folder / "names";
  folder.write("names", std::string(content));
  capture::ProcessMemory memory;
  const std::string build_id(elf::find_loaded_object(reinterpret_cast<Address>(&with_symbol_file))
                                 .value_or(elf::LoadedObject())
                                 .build_id(memory));
  TestRecording recording;
  recording.write(format::Binary{.start = 0x10000,
                                 .size = 0x100,
                                 .bias = 0x10000,
                                 .path = "/proc/self/exe",
                                 .build_id = build_id,
                                 .symbol_file = path});
  recording.sample({0x10012});
  return load(recording.finish());
}

TEST(SymbolFiles, NameAStrippedBinaryOrSayWhyNot) {
  using namespace std::string_view_literals;
  constexpr auto kWhole =
      "\2\0\0\0"
      "\x10\0\0\0\4\0\0\0\2\0\0\0"
      "\x20\0\0\0\4\0\0\0\xff\0\0\0"
      "a\0hidden\0"sv;
  EXPECT_THAT(stacks_of(with_symbol_file(kWhole)), ElementsAre("hidden"));
  EXPECT_THAT(with_symbol_file(kWhole.substr(0, 20)).warnings,
              ElementsAre(HasSubstr("is not a symbol file, or is cut short")));
}

}  // namespace
}  // namespace jitscope::testing
