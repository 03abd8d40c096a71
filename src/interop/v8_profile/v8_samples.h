#pragma once

// Converts samples to V8's form, as used in a .cpuprofile and in the Profile events of a trace. That form is
// a tree of call frames, and a list of nodes with the microseconds between them. A sample has no weight
// there, and lasts until the next one. V8Samples borrows its profile.

#include <map>

#include "analysis/model/measures.h"
#include "interop/io/json_writer.h"

namespace jitscope::interop {

class V8Samples {
 public:
  explicit V8Samples(const analysis::Profile& profile) : profile_(profile) { scripts_.intern(""); }

  // Adds the sample directly after the previous one.
  void append(const analysis::Sample& sample);

  // Adds the sample at its own time if earlier samples leave room, and fills any gap with "(idle)".
  void place(const analysis::Sample& sample);
  void end_with_idle() { add(idle(), 0); }

  uint64_t end() const { return end_; }

  // `nodes`, `samples` and `timeDeltas`, as the two files want them.
  void write_file(JsonWriter& json) const;
  void write_chunk(JsonWriter& json) const;

  // Explains how weights that are not times are converted. Returns "" for times.
  static std::string warning_for(const analysis::Measure& measure);

 private:
  struct Node {
    uint32_t parent = 0;
    const analysis::Function* function = nullptr;  // Null for the root.
    uint32_t script = 0;
    uint64_t hits = 0;
    std::map<uint32_t, uint64_t> ticks;  // By line.
  };

  double microseconds_of(const analysis::Sample& sample) const;
  uint32_t node_of(analysis::StackId stack);
  uint32_t child_of(uint32_t parent, uint32_t key, const analysis::Function& function);
  uint32_t idle();
  void add(uint32_t node, uint64_t duration);
  void write_frame(uint32_t node, JsonWriter& json) const;

  const analysis::Profile& profile_;
  analysis::StackTable paths_;  // Of functions. Its ids are those of the nodes.
  std::vector<Node> nodes_ = {Node()};
  analysis::NumberMap<uint32_t> known_;  // By stack.
  Interner<std::string_view> scripts_;
  std::vector<uint32_t> ids_;
  std::vector<uint64_t> deltas_;
  analysis::Rounder round_;
  uint64_t last_ = 0;
  uint64_t end_ = 0;
};

}  // namespace jitscope::interop
