#include <gtest/gtest.h>

#include <map>
#include <thread>

#include "cil/names.h"
#include "dart/calls/detours.h"
#include "mono/method_table.h"
#include "support/random.h"

namespace jitscope {
namespace {

TEST(FrameEdges, AreWholeInstructionsThatNothingJumpsInto) {
  const auto edges_of = [](std::string_view text) -> std::optional<std::pair<size_t, size_t>> {
    std::vector<uint8_t> code(text.begin(), text.end());
    dart::FrameEdges edges;
    if (!dart::find_frame_edges(code, edges)) return std::nullopt;
    return std::pair(edges.prologues.size(), edges.epilogues.size());
  };
  const std::string prologue = "\x55\x48\x89\xe5\x41\x54\x41\x57";
  const std::string epilogue = "\x48\x89\xec\x5d\xc3";
  using Counts = std::pair<size_t, size_t>;
  EXPECT_EQ(edges_of(prologue + "\x74\x05" + epilogue + epilogue), Counts(1, 2));
  EXPECT_EQ(edges_of("\x48\xb8" + prologue + "\x48\xb8" + epilogue + "abc" + epilogue),
            Counts(0, 1));  // In constants.
  EXPECT_EQ(edges_of(prologue + "\x74\x03" + epilogue), std::nullopt);
  EXPECT_EQ(edges_of(prologue + "\x48"), std::nullopt);
}

TEST(StateMachines, AreToldFromClosures) {
  for (const char* type : {"<Run>d__3", "<Run>d__3`1", "<Run>c__Iterator0", "<Run>c__async1"})
    EXPECT_EQ(cil::origin_of_state_machine(type), "Run") << type;
  for (const char* type : {"Run", "", "<>c", "<>c__DisplayClass1_0", "<Run>c__AnonStorey2", "<Module>"})
    EXPECT_EQ(cil::origin_of_state_machine(type), "") << type;
}

TEST(MethodTable, AgreesWithAMapWhileAnotherThreadReads) {
  static mono::MethodTable table;
  const auto method = [](uint64_t number) { return reinterpret_cast<const void*>(8 * number + 8); };
  constexpr uint64_t kMethods = 5000;
  table.set(method(kMethods), 42);
  const std::jthread reader([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      ASSERT_EQ(table.get(method(kMethods)), 42U);
      ASSERT_EQ(table.get(method(kMethods + 1)), 0U);
    }
  });
  testing::Random random(1);
  std::map<uint64_t, uint32_t> model;
  for (int i = 0; i < 20'000; ++i) {
    const uint64_t number = random.below(kMethods);
    table.set(method(number), model[number] = random.below(4));
  }
  for (uint64_t number = 0; number < kMethods; ++number) ASSERT_EQ(table.get(method(number)), model[number]);
}

}  // namespace
}  // namespace jitscope
