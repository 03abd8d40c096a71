#pragma once

// The types for addresses and times.

#include <cstdint>

namespace jitscope {

using Address = uint64_t;
using Nanos = uint64_t;  // A duration, or a time on CLOCK_MONOTONIC.

constexpr Nanos kMillisecond = 1'000'000;
constexpr Nanos kSecond = 1'000'000'000;

}  // namespace jitscope
