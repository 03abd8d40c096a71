#pragma once

// Memory for the machine code that we make, and access to that of the engine.

#include <cstdint>
#include <span>
#include <string>

namespace jitscope::runtimes {

// Makes the pages of `code` readable and executable, and adds `protection`. After a write, call it with 0:
// that also updates the instruction caches.
bool protect_code(std::span<uint8_t> code, int protection);

// Overwrites code, and leaves its pages read-only. Another core may see the new bytes in any order.
bool write_code(uint8_t* place, std::span<const uint8_t> bytes);

// Makes every processor drop the instructions that it has fetched. The page of `code` must be writable.
void synchronise_processors(uint8_t* code);

// Returns the address of a copy in pages of its own, or 0. It is at `hint` if that is free.
uint64_t make_executable(const std::string& code, uint64_t hint = 0);

}  // namespace jitscope::runtimes
