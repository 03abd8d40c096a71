#include "analysis/heap/heap_summary.h"
#include "analysis/load/snapshot_content.h"
#include "base/error.h"
#include "interop/input/heap_import.h"
#include "support/api_test.h"
#include "support/heap_files.h"

namespace jitscope::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Pair;
using ::testing::UnorderedElementsAre;

using Snapshots = ApiTest;

// A root holds a table and a key. The table holds the value, and a dead object, only weakly.
jitscope_status describe_heap(jitscope_snapshot* snapshot) {
  const auto node = [&](uint64_t key, uint64_t size, const char* type,
                        std::initializer_list<jitscope_edge> edges) {
    const jitscope_node added{sizeof added, key, size, text(type)};
    jitscope_snapshot_node(snapshot, &added);
    for (const jitscope_edge& edge : edges) jitscope_snapshot_edge(snapshot, &edge);
  };
  constexpr size_t kSize = sizeof(jitscope_edge);
  jitscope_snapshot_ephemeron(snapshot, 0, UINT64_MAX);
  node(50, 1, "Global", {{kSize, 7, text("table")}, {kSize, 0, {}, 3}, {kSize, 999, text("dangling")}});
  node(7, 10, "Table", {{kSize, UINT64_MAX, {}, 0, 1}, {kSize, 8, {}, 1, 1}});
  node(0, 100, "Key", {});
  node(UINT64_MAX, 1000, "Value", {{kSize, 0, text("key")}});
  node(8, 10'000, "Dead", {{kSize, 50, text("global")}});
  const jitscope_edge root{kSize, 50, text("main")};
  jitscope_snapshot_root(snapshot, "globals", &root);
  return jitscope_snapshot_end(snapshot, nullptr);
}

void expect_described_heap(const analysis::HeapGraph& graph) {
  EXPECT_THAT(retained_by_type(graph),
              UnorderedElementsAre(Pair("(synthetic)", 1111), Pair("Global", 1111), Pair("Table", 10),
                                   Pair("Key", 1100), Pair("Value", 1000), Pair("(missing)", 0)));
}

jitscope_snapshot_options writing_to(std::string& bytes) {
  const auto write = [](void* context, const void* data, size_t size) {
    static_cast<std::string*>(context)->append(static_cast<const char*>(data), size);
    return 0;
  };
  return {.struct_size = sizeof(jitscope_snapshot_options), .write = write, .context = &bytes};
}

TEST_F(Snapshots, GoToACallbackWithoutARecordingAndAnyCutIsFound) {
  jitscope_snapshot* snapshot = nullptr;
  EXPECT_EQ(jitscope_snapshot_begin(nullptr, &snapshot), JITSCOPE_NOT_RECORDING);
  std::string bytes;
  const jitscope_snapshot_options options = writing_to(bytes);
  ASSERT_EQ(jitscope_snapshot_begin(&options, &snapshot), JITSCOPE_OK);
  ASSERT_EQ(describe_heap(snapshot), JITSCOPE_OK);
  expect_described_heap(import_bytes(bytes));
  expect_damage_is_survived(bytes);
}

TEST_F(Snapshots, GoToTheRecordingSideBySide) {
  start({.buffer_size = 16 << 10, .flags = JITSCOPE_NO_SAMPLES});
  jitscope_snapshot* known = nullptr;
  jitscope_snapshot* large = nullptr;
  ASSERT_EQ(jitscope_snapshot_begin(nullptr, &known), JITSCOPE_OK);
  ASSERT_EQ(jitscope_snapshot_begin(nullptr, &large), JITSCOPE_OK);
  for (uint64_t key = 0; key < 30'000; ++key) {
    const jitscope_node node{sizeof node, key, 8, text("Cell")};
    ASSERT_EQ(jitscope_snapshot_node(large, &node), JITSCOPE_OK);
  }
  ASSERT_EQ(describe_heap(known), JITSCOPE_OK);
  ASSERT_EQ(jitscope_snapshot_end(large, nullptr), JITSCOPE_OK);
  const analysis::Profile profile = stop();
  const auto open = [&](size_t index) {
    std::istringstream recording(streams.content("profile.jitscope"));
    const analysis::RecordingFile file{
        "test", [&](auto& handler) { return format::read_recording(recording, "test", handler); }};
    analysis::ByteSource source(
        std::move(analysis::extract_snapshots(file, {&profile.snapshots.at(index), 1})[0]), "test", nullptr);
    return interop::import_heap(source);
  };
  expect_described_heap(open(0));
  EXPECT_EQ(open(1).nodes.size(), 30'001U);
}

TEST_F(Snapshots, ThatFailSayWhy) {
  start();
  jitscope_snapshot* snapshot = nullptr;
  const jitscope_snapshot_options huge{.struct_size = sizeof huge, .memory_needed = UINT64_MAX / 2};
  EXPECT_EQ(jitscope_snapshot_begin(&huge, &snapshot), JITSCOPE_SYSTEM_ERROR);
  EXPECT_EQ(errno, ENOMEM);

  ASSERT_EQ(jitscope_snapshot_begin(nullptr, &snapshot), JITSCOPE_OK);
  const auto edge = make<jitscope_edge>();
  EXPECT_EQ(jitscope_snapshot_edge(snapshot, &edge), JITSCOPE_INVALID_ARGUMENT);
  EXPECT_EQ(describe_heap(snapshot), JITSCOPE_INVALID_ARGUMENT);

  const jitscope_snapshot_options full{
      .struct_size = sizeof full,
      .write = [](void* /*context*/, const void* /*data*/, size_t /*size*/) { return ENOSPC; }};
  ASSERT_EQ(jitscope_snapshot_begin(&full, &snapshot), JITSCOPE_OK);
  EXPECT_EQ(describe_heap(snapshot), JITSCOPE_SYSTEM_ERROR);
  EXPECT_EQ(errno, ENOSPC);

  const analysis::Profile profile = stop();
  ASSERT_EQ(profile.snapshots.size(), 2U);
  EXPECT_THAT(profile.snapshots[0].failure, HasSubstr("MB are free"));
  EXPECT_THAT(profile.snapshots[1].failure, HasSubstr("invalid argument"));
}

}  // namespace
}  // namespace jitscope::testing
