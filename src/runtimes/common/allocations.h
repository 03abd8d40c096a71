#pragma once

// Helpers for the adapters' allocation samplers. Any thread may call them.

#include <jitscope/jitscope.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace jitscope::runtimes {

// The sampling rate, or nothing if allocations are not being recorded.
std::optional<jitscope_sampling> wanted_sampling();

// The interval for an engine that can sample only by bytes. It warns if the user asked for another mode.
uint64_t interval_for(const char* engine, const jitscope_sampling& sampling);

// The probability that sampling by bytes chooses an object of this size.
double chance_by_bytes(uint64_t size, uint64_t interval);

// A number for jitscope_heap_collected that no other heap has.
uint32_t new_heap_number();

inline jitscope_name name(std::string_view text) {
  return {text.empty() ? nullptr : text.data(), nullptr, text.size()};
}

// Starts the stack at the caller of the function whose __builtin_frame_address(0) is given.
void start_stack_above(const void* frame, jitscope_allocation& allocation);

}  // namespace jitscope::runtimes
