#pragma once

// Formats durations, sizes, shares and counts for display.

#include <string>
#include <string_view>

#include "format/records.h"

namespace jitscope::analysis {

std::string duration_text(Nanos time);
std::string size_text(uint64_t bytes);
std::string percent_text(uint64_t part, uint64_t whole);
std::string number_text(uint64_t number);                       // "1,200".
std::string count_text(uint64_t count, std::string_view noun);  // "1 sample", "1,200 samples".

// By the unit of a Measure. The second starts with a sign.
std::string amount_text(double amount, std::string_view unit);
std::string change_text(double amount, std::string_view unit);

}  // namespace jitscope::analysis
