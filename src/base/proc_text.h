#pragma once

// Parsers for the text files in /proc. They read no file, and their results point into the text that they
// get.

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace jitscope {

// Returns the number that follows the first `label` and any blanks, as in /proc/PID/status and /proc/meminfo.
// Returns nothing if the label or the number is missing. An empty label reads a number at the start of
// `text`.
inline std::optional<uint64_t> number_after(std::string_view text, std::string_view label = {},
                                            int base = 10) {
  const size_t at = text.find(label);
  if (at == std::string_view::npos) return std::nullopt;
  text.remove_prefix(std::min(text.find_first_not_of(" \t", at + label.size()), text.size()));
  uint64_t number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number, base).ec != std::errc())
    return std::nullopt;
  return number;
}

inline std::optional<uint64_t> hex_after(std::string_view text, std::string_view label) {
  return number_after(text, label, 16);
}

// The fields of /proc/PID/stat. Empty text, as for a process that is gone, has none.
class ProcStat {
 public:
  // The numbers are those in proc(5).
  enum class Field { parent = 4, flags = 9, start_time = 22, processor = 39, exit_code = 52 };

  // A name may contain spaces and parentheses, so it ends at the last `)`.
  explicit ProcStat(std::string_view text) {
    const size_t start = text.find('(');
    const size_t end = text.rfind(')');
    if (end == std::string_view::npos || start > end) return;
    name_ = text.substr(start + 1, end - start - 1);
    after_name_ = text.substr(end + 1);
  }

  std::string_view name() const { return name_; }
  bool is_zombie() const { return after_name_.starts_with(" Z"); }

  std::optional<uint64_t> number(Field field) const {
    constexpr int kFirstAfterName = 3;
    size_t at = 0;
    for (int skipped = kFirstAfterName; skipped < static_cast<int>(field); ++skipped) {
      at = after_name_.find(' ', at + 1);
      if (at == std::string_view::npos) return std::nullopt;
    }
    return number_after(after_name_.substr(at));
  }

 private:
  std::string_view name_;
  std::string_view after_name_;
};

}  // namespace jitscope
