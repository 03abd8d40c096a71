#pragma once

// The base class of the readers for Dart's heap snapshots and the C API's. Its methods throw Error.

#include <fmt/core.h>

#include "analysis/heap/heap_graph.h"
#include "analysis/load/byte_source.h"

namespace jitscope::interop {

// What the readers of the two binary formats share: values, each checked against the graph's limits.
class BinaryHeapReader {
 protected:
  explicit BinaryHeapReader(analysis::ByteSource& source) : source_(source) {}

  uint64_t integer() { return source_.take_integer(); }
  uint64_t count(uint64_t least_size, const char* things) { return source_.take_count(least_size, things); }

  uint64_t size() { return checked_size(integer()); }

  uint64_t checked_size(uint64_t value) {
    if (value > analysis::HeapGraph::kMaxBytes - total_size_)
      source_.fail("its objects are larger than any memory");
    total_size_ += value;
    return value;
  }

  std::string text(uint64_t unit_size = 1) {
    std::string bytes;
    source_.take(count(unit_size, "characters") * unit_size, bytes);
    return bytes;
  }

  uint32_t add_text(std::string_view value) {
    constexpr uint32_t kLimit = analysis::HeapEdge::kMaxLabel;
    if (graph_.texts.size() > kLimit) source_.fail(fmt::format("it has over {} strings", kLimit));
    return value.empty() ? 0 : graph_.texts.add(value);
  }

  uint32_t edge_count() const {
    constexpr uint64_t kLimit = analysis::HeapGraph::kMaxCount;
    if (graph_.edges.size() + 2 * ephemerons_.size() > kLimit)
      source_.fail(fmt::format("it has over {} references", kLimit));
    return static_cast<uint32_t>(graph_.edges.size());
  }

  analysis::HeapGraph finish(size_t string_limit) {
    edge_count();
    graph_.add_ephemerons(ephemerons_);
    graph_.string_limit = string_limit;
    return std::move(graph_);
  }

  analysis::ByteSource& source_;
  analysis::HeapGraph graph_;
  std::vector<analysis::Ephemeron> ephemerons_;

 private:
  uint64_t total_size_ = 0;
};

}  // namespace jitscope::interop
