#include "analysis/model/amount_text.h"

#include <fmt/core.h>

#include "analysis/model/measures.h"

namespace jitscope::analysis {

std::string duration_text(Nanos time) {
  const double ms = static_cast<double>(time) / 1e6;
  if (time > 0 && time < 1000) return fmt::format("{} ns", time);
  if (time > 0 && time < 99'950) return fmt::format("{:.1f} us", ms * 1000);
  if (ms >= 999.5) return fmt::format("{:.2f} s", ms / 1000);
  return fmt::format("{:.{}f} ms", ms, ms >= 99.95 ? 0 : ms >= 9.995 ? 1 : 2);
}

std::string size_text(uint64_t bytes) {
  const double kb = static_cast<double>(bytes) / 1000;
  return bytes < 1000   ? fmt::format("{} B", bytes)
         : kb < 999.5   ? fmt::format("{:.0f} kB", kb)
         : kb < 999'950 ? fmt::format("{:.1f} MB", kb / 1000)
                        : fmt::format("{:.2f} GB", kb / 1e6);
}

std::string percent_text(uint64_t part, uint64_t whole) {
  return fmt::format("{:.1f}%",
                     whole == 0 ? 0 : 100 * static_cast<double>(part) / static_cast<double>(whole));
}

std::string number_text(uint64_t number) {
  std::string digits = std::to_string(number);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string count_text(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", number_text(count), noun, count == 1 ? "" : noun.ends_with('s') ? "es" : "s");
}

std::string amount_text(double amount, std::string_view unit) {
  const uint64_t whole = Rounder()(amount);
  if (unit == Measure::kTime) return duration_text(whole);
  if (unit == Measure::kBytes) return size_text(whole);
  return amount < 1000 && amount != std::floor(amount) ? fmt::format("{:.4g}", amount) : number_text(whole);
}

std::string change_text(double amount, std::string_view unit) {
  return fmt::format("{}{}", amount < 0 ? '-' : '+', amount_text(std::abs(amount), unit));
}

}  // namespace jitscope::analysis
