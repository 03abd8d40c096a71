#pragma once

#include <gmock/gmock.h>
#include <sys/mman.h>

#include <map>

#include "analysis/heap/heap_summary.h"
#include "analysis/heap/retaining_paths.h"
#include "base/error.h"
#include "interop/input/heap_import.h"
#include "support/random.h"

namespace jitscope::testing {

inline analysis::HeapGraph import_bytes(std::string_view bytes) {
  Descriptor file(memfd_create("heap", MFD_CLOEXEC));
  EXPECT_EQ(pwrite(file.get(), bytes.data(), bytes.size(), 0), static_cast<ssize_t>(bytes.size()));
  analysis::ByteSource source(std::move(file), "test", nullptr);
  return interop::import_heap(source);
}

inline std::map<std::string, uint64_t> retained_by_type(const analysis::HeapGraph& graph) {
  std::map<std::string, uint64_t> retained;
  const analysis::DominatorTree tree = find_dominators(graph);
  for (const analysis::TypeTotal& total : reachable_types(graph, analysis::RetainedSizes(tree)))
    retained[graph.types[total.type]] = total.retained;
  return retained;
}

// "" if there is none. Whatever loads must also stand all the reports.
inline std::string error_of(std::string_view bytes) {
  try {
    const analysis::HeapGraph graph = import_bytes(bytes);
    const analysis::DominatorTree tree = find_dominators(graph);
    const analysis::RetainedSizes sizes(tree);
    EXPECT_FALSE(largest_retainers(graph, sizes).empty());
    EXPECT_LT(sum_of(unreachable_types(graph, tree).finalizing).count, graph.nodes.size());
    EXPECT_LT(duplicate_strings(graph, tree).size(), graph.nodes.size());
    EXPECT_FALSE(analysis::RetainingPaths(graph).ranked_by_type(sizes).empty());
    return {};
  } catch (const Error& error) {
    return error.what();
  }
}

inline void expect_damage_is_survived(const std::string& bytes) {
  constexpr size_t kLongestMagic = 12;
  for (size_t size = kLongestMagic; size < bytes.size(); ++size)
    EXPECT_THAT(error_of(bytes.substr(0, size)), ::testing::ContainsRegex("at byte [0-9]+: .*cut")) << size;
  Random random(1);
  int refused = 0;
  for (int i = 0; i < 1000; ++i) {
    std::string damaged = bytes;
    damaged[random.below(bytes.size())] =
        static_cast<char>(random.one_in(2) ? random.any() : '0' + random.below(10));
    refused += error_of(damaged).empty() ? 0 : 1;
  }
  EXPECT_GT(refused, 100);
}

}  // namespace jitscope::testing
