#include "symbols/source_map.h"

#include <algorithm>
#include <array>

#include "base/error.h"

namespace jitscope::symbols {
namespace {

constexpr uint64_t position_key(uint32_t line, uint32_t column) { return uint64_t{line} << 32 | column; }

// The mappings use the letters of base64 as six-bit digits, not as an encoding of bytes. -1 is no digit.
int vlq_digit(char letter) {
  if (letter >= 'A' && letter <= 'Z') return letter - 'A';
  if (letter >= 'a' && letter <= 'z') return letter - 'a' + 26;
  if (letter >= '0' && letter <= '9') return letter - '0' + 52;
  if (letter == '+' || letter == '-') return 62;
  return letter == '/' || letter == '_' ? 63 : -1;
}

// Negative values wrap, as they do when added to an unsigned total.
uint32_t read_vlq(std::string_view text, size_t& next) {
  uint64_t value = 0;
  for (unsigned shift = 0;; shift += 5) {
    const int digit = next < text.size() && shift < 35 ? vlq_digit(text[next++]) : -1;
    if (digit < 0) throw Error("its mappings are not valid base64 VLQ");
    value |= static_cast<uint64_t>(digit & 31) << shift;
    if (digit < 32) return static_cast<uint32_t>((value & 1) != 0 ? 0 - (value >> 1) : value >> 1);
  }
}

}  // namespace

SourceMap::SourceMap(format::SourceMap record) : record_(std::move(record)) {
  for (uint32_t i = 0; i < record_.sections.size(); ++i) read_section(i);
  const auto by_position = [](const Segment& a, const Segment& b) { return a.generated < b.generated; };
  if (!std::is_sorted(segments_.begin(), segments_.end(), by_position)) {
    std::stable_sort(segments_.begin(), segments_.end(), by_position);
  }
}

void SourceMap::read_section(uint32_t index) {
  const format::SourceMapSection& section = record_.sections[index];
  const std::string_view text = section.mappings;
  enum Field : size_t { kColumn, kSource, kOriginalLine, kOriginalColumn, kName, kFieldCount };
  std::array<uint32_t, kFieldCount> total = {section.column};
  uint32_t line = section.line;
  for (size_t next = 0; next < text.size(); ++next) {
    size_t count = 0;
    for (; next < text.size() && text[next] != ',' && text[next] != ';'; ++count) {
      const uint32_t difference = read_vlq(text, next);
      if (count < total.size()) total[count] += difference;
    }
    if (count > 0) {
      const bool has_source = count > kOriginalColumn && total[kSource] < section.sources.size();
      const bool has_name = count > kName && total[kName] < section.names.size();
      segments_.push_back({position_key(line, total[kColumn]), index, has_source ? total[kSource] : kNone,
                           total[kOriginalLine], total[kOriginalColumn], has_name ? total[kName] : kNone});
    }
    if (next < text.size() && text[next] == ';') {
      ++line;
      total[kColumn] = 0;
    }
  }
}

std::optional<SourceMap::Original> SourceMap::find(uint32_t line, uint32_t column) const {
  if (line == 0) return std::nullopt;
  const uint64_t key = position_key(line - 1, std::max(column, 1U) - 1);
  auto segment =
      std::upper_bound(segments_.begin(), segments_.end(), key,
                       [](uint64_t value, const Segment& entry) { return value < entry.generated; });
  const auto is_on_line = [&](const Segment& entry) { return entry.generated >> 32 == line - 1; };
  if (segment != segments_.begin() && is_on_line(segment[-1])) --segment;
  if (segment == segments_.end() || !is_on_line(*segment) || segment->source == kNone) return std::nullopt;
  // A minifier's own helpers come before the first segment of its one line.
  constexpr uint64_t kLongestLead = 80;
  if (column != 0 && segment->generated > key + kLongestLead) return std::nullopt;

  // Without a column, a minified line could stand for anything.
  for (auto other = segment; column == 0 && other != segments_.end() && is_on_line(*other); ++other) {
    if (other->source != segment->source || other->line != segment->line) return std::nullopt;
  }

  const format::SourceMapSection& section = record_.sections[segment->section];
  if (section.sources[segment->source].empty()) return std::nullopt;
  Original original{section.sources[segment->source], segment->line + 1, segment->column + 1};
  if (segment->generated == key && segment->name != kNone) original.name = section.names[segment->name];
  return original;
}

std::string_view SourceMap::only_source() const {
  const bool has_one = record_.sections.size() == 1 && record_.sections[0].sources.size() == 1;
  return has_one ? record_.sections[0].sources[0] : std::string_view();
}

}  // namespace jitscope::symbols
