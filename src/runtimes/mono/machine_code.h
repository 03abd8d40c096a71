#pragma once

// What the adapter reads from the machine code that Mono generates.
// Each architecture implements this in src/arch/<architecture>/mono/.

#include <cstdint>
#include <span>

namespace jitscope::mono {

// A specific trampoline starts by calling one of a dozen shared ones. Null if this one does not.
const uint8_t* shared_trampoline_of(std::span<const uint8_t> specific);

// Whether `code` starts like an entry of an AOT image's link table.
bool starts_link_entry(std::span<const uint8_t> code);

// Returns the target of the next direct call in `code`, and drops the start of `code` so that the search can
// go on. 0 if there is none. Other bytes can look like a call, so the caller must check the target.
uint64_t take_direct_call(std::span<const uint8_t>& code);

// The address of the 32-bit variable that a function of Mono's own reads first thing, or null.
void* first_variable_read_by(const void* function);

}  // namespace jitscope::mono
