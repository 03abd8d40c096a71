#include "cli/record/allocation_rate.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>

#include "base/error.h"

namespace jitscope::cli {

capture::AllocationOptions parse_interval(const std::string& text) {
  constexpr double kMaxInterval = 1 << 30;
  std::string lower = text;
  std::transform(lower.begin(), lower.end(), lower.begin(),
                 [](unsigned char letter) { return std::tolower(letter); });
  if (lower == "all") return {.enabled = true, .all = true};

  char* unit = nullptr;
  const double number = std::strtod(lower.c_str(), &unit);
  std::map<std::string, double> scales = {{"", 1}, {"b", 1}};
  for (const auto& [letter, scale] :
       std::map<std::string, double>{{"k", 1 << 10}, {"m", 1 << 20}, {"g", 1 << 30}}) {
    for (const char* ending : {"", "b", "ib"}) scales[letter + ending] = scale;
  }
  const auto scale = scales.find(unit);
  const double bytes = scale != scales.end() ? number * scale->second : 0;
  if (!(bytes >= 1 && bytes <= kMaxInterval)) {
    throw Error("\"" + text +
                "\" is not `all` or an interval from 1 to 1073741824 bytes, such as 4096 or 64k");
  }
  return {.enabled = true, .interval = static_cast<uint64_t>(std::llround(bytes))};
}

capture::AllocationOptions parse_probability(const std::string& text) {
  char* rest = nullptr;
  const double number = std::strtod(text.c_str(), &rest);
  if (text.empty() || *rest != '\0' || !(number >= 0 && number <= 1))
    throw Error("\"" + text + "\" is not a probability from 0 to 1, such as 0.001");
  return {.enabled = true, .probability = number};
}

}  // namespace jitscope::cli
