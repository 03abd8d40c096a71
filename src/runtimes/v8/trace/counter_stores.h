#pragma once

// Finds the instructions with which V8's interpreter counts calls and marks functions as used. Each
// architecture implements this in src/arch/<architecture>/v8/.

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace jitscope::v8 {

// With `reading` in this byte, the instruction reads its counter and does not write it.
struct CounterStore {
  uint8_t* byte;
  uint8_t writing;
  uint8_t reading;
};

// For a builtin or a bytecode handler. It leaves out the count of a loop's turns, since V8 relies on that to
// interrupt the loop.
std::vector<CounterStore> find_counter_stores(std::string_view name, std::span<uint8_t> code);

// Returns false if the code cannot be written.
bool write_code_byte(uint8_t* byte, uint8_t value);

}  // namespace jitscope::v8
