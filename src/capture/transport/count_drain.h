#pragma once

// Reads the call table under --counts-only, when its blocks hold plain counters. Like the ring's reader, it
// stays safe if the program overwrites the shared memory.

#include <map>
#include <unordered_map>
#include <vector>

#include "capture/transport/call_table.h"
#include "format/call_records.h"

namespace jitscope::capture {

class CountDrain {
 public:
  CountDrain(CallTable& table, size_t block_count) : table_(table), block_count_(block_count) {}

  // Returns the calls since the last time, by thread, and frees the blocks of threads that have ended.
  std::map<uint32_t, format::Calls> take();

 private:
  void take_block(size_t index, uint64_t first_id, format::Calls& record);

  CallTable& table_;
  size_t block_count_;
  std::unordered_map<size_t, std::vector<uint64_t>> seen_;  // By block, if it has counted a call.
};

}  // namespace jitscope::capture
