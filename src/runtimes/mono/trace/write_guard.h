#pragma once

// Detects writes to pages, by making them read-only until the first write. Any thread may fault, but only one
// at a time may call these functions. None of them calls malloc.

#include <cstdint>

#include "mono/trace/mapped_vector.h"

namespace jitscope::mono::write_guard {

// Puts a handler of SIGSEGV before Mono's.
void install();

// Whether the handler has been put in and is no longer the first.
bool is_displaced();

// Returns false before `install`, and where it would take too many of the process's mappings.
bool protect(uint64_t first_page, uint64_t count);

bool is_protected(uint64_t page);

// These make a page writable, which counts as a write. The second also opens the adjacent protected pages on
// both sides.
void open(uint64_t page);
void open_run(uint64_t page);

// The pages that were opened since the last call.
const MappedVector<uint64_t>& take_written();

}  // namespace jitscope::mono::write_guard
