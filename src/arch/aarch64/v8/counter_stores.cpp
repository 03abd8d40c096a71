#include "v8/trace/counter_stores.h"

// The counters stay on here. That costs the heap tracer time for the pages that they change, and no accuracy.

namespace jitscope::v8 {

std::vector<CounterStore> find_counter_stores(std::string_view /*name*/, std::span<uint8_t> /*code*/) {
  return {};
}

bool write_code_byte(uint8_t* /*byte*/, uint8_t /*value*/) { return false; }

}  // namespace jitscope::v8
