#pragma once

// What the adapters' allocation samplers share.

#include <jitscope/jitscope.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace jitscope::runtimes {

// Nothing if allocations are not wanted, or no longer.
std::optional<jitscope_sampling> wanted_sampling();

// For an engine that can sample only by bytes. It warns if another way was asked for.
uint64_t interval_for(const char* engine, const jitscope_sampling& sampling);

double chance_by_bytes(uint64_t size, uint64_t interval);

// A number for jitscope_heap_collected that no other heap has.
uint32_t new_heap_number();

inline jitscope_name name(std::string_view text) {
  return {text.empty() ? nullptr : text.data(), nullptr, text.size()};
}

// Starts the stack at the caller of the function whose __builtin_frame_address(0) is given.
void start_stack_above(const void* frame, jitscope_allocation& allocation);

}  // namespace jitscope::runtimes
