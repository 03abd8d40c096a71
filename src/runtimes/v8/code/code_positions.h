#pragma once

// Reads the source lines and inlined calls of one piece of code from V8's own tables. The public line
// events do not say which inlined function a position belongs to, so their lines could be another file's.

#include <jitscope/jitscope.h>

#include <optional>
#include <vector>

#include "javascript/column_shifts.h"
#include "v8/allocations/slow_paths.h"
#include "v8/code/deopt_exits.h"
#include "v8/engine/heap.h"

namespace jitscope::v8 {

class CodePositions {
 public:
  // `function` is the SharedFunctionInfo that the code was compiled for, and starts at `line` if that is
  // known.
  CodePositions(const Heap& heap, Object function, uint32_t line = 0) : heap_(heap), function_(function) {
    add_script(function).start_near(line);
  }

  // Without a source map only lines matter, which makes the table smaller.
  void drop_own_columns() { keep_own_columns_ = false; }

  // Each leaves the positions empty if the tables make no sense.
  void read_bytecode(Object bytecode);
  void read_baseline(Object code, uint64_t size);
  void read_optimized(Object code, uint64_t size);
  void read_maglev(Object code, uint64_t size);

  // Only the inlined calls, which locate() needs.
  bool read_inlined_calls(Object code);
  LineColumn locate(int64_t script_position, uint32_t inlined_call);

  const std::vector<jitscope_position>& positions() const { return positions_; }
  const std::vector<jitscope_inlined_call>& inlined_calls() const { return calls_; }

 private:
  Script& add_script(Object function);
  void read_table(Object table, uint64_t size);
  bool add_source_position(int64_t offset, uint64_t bits, uint64_t size);
  void add(jitscope_position position);
  void add_slow_paths(const std::vector<SlowPath>& paths);
  std::optional<jitscope_position> find_new(uint64_t map, size_t next) const;
  void estimate_from_exits(Object code, std::span<const DeoptExit> exits, uint64_t size);
  jitscope_position position_of(uint64_t offset, const DeoptExit& exit);

  const Heap& heap_;
  Object function_;
  bool keep_own_columns_ = true;
  uint32_t last_offset_ = 0;                             // That had a source position.
  std::vector<Script> scripts_;                          // By inlined call.
  std::vector<const javascript::ColumnShifts*> shifts_;  // Likewise; null for a script without hooks.
  std::vector<Object> functions_;                        // Likewise.
  std::vector<jitscope_position> positions_;
  std::vector<jitscope_inlined_call> calls_;
};

// The SharedFunctionInfo of optimized code.
Object function_of_optimized(const Heap& heap, Object code);

}  // namespace jitscope::v8
