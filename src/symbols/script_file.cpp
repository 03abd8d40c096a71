#include "symbols/script_file.h"

#include <algorithm>

#include "script_text/async_wrapper.h"
#include "script_text/source_map_comment.h"
#include "symbols/program_files.h"

namespace jitscope::symbols {
namespace {

constexpr uintmax_t kMaxScriptSize = uintmax_t{512} << 20;  // V8's longest string.

bool ends_line(std::string_view text) {
  return text[0] == '\n' || (text[0] == '\r' && !text.starts_with("\r\n")) || text.starts_with("\u2028") ||
         text.starts_with("\u2029");
}

}  // namespace

ScriptFile::ScriptFile(const std::string& path) {
  text_ = read_program_file(path, kMaxScriptSize).value_or("");
  if (text_.starts_with("\xef\xbb\xbf")) text_.erase(0, 3);
  const std::string_view text = text_;
  source_map_url_ = script_text::source_map_url(text);
  if (source_map_url_.empty()) return;
  line_starts_.push_back(0);
  for (uint32_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<uint8_t>(text[at]);
    units_.insert(units_.end(), byte >= 0xf0 ? 2 : (byte & 0xc0) != 0x80 ? 1 : 0, at);
    if (ends_line(text.substr(at))) line_starts_.push_back(units_.size());
  }
}

size_t ScriptFile::offset_of(const SourceFunction& function) const {
  if (function.line - 1 >= line_starts_.size() || function.column == 0) return std::string::npos;
  const size_t unit = size_t{line_starts_[function.line - 1]} + function.column - 1;
  const size_t end = function.line < line_starts_.size() ? line_starts_[function.line] : units_.size();
  return unit < end ? units_[unit] : std::string::npos;
}

bool ScriptFile::fits(const SourceFunction& function) const {
  // Top-level code, and what V8 makes of a class's fields, start at no token in particular.
  const bool is_top_level = function.line <= 1 && function.column <= 1;
  if (is_top_level || function.column == 0 || function.name.starts_with('<')) return true;
  const size_t offset = offset_of(function);
  if (offset == std::string::npos) return false;
  const std::string_view rest = std::string_view(text_).substr(offset);
  if (rest.starts_with('(') || rest.starts_with("async") || rest.starts_with("class")) return true;
  // The only parameter of an arrow function.
  const size_t end = rest.find_first_of(" \t\r\n=(){};,.");
  const size_t arrow = rest.find_first_not_of(" \t", end);
  return end != 0 && arrow != std::string::npos && rest.substr(arrow).starts_with("=>");
}

SourceFunction ScriptFile::as_written(SourceFunction function) const {
  const auto wrapper = script_text::async_wrapper(std::string_view(text_), offset_of(function));
  if (!wrapper) return function;
  const size_t unit = std::lower_bound(units_.begin(), units_.end(), wrapper->start) - units_.begin();
  const auto next_line = std::upper_bound(line_starts_.begin(), line_starts_.end(), unit);
  function.name = wrapper->name.empty() ? "(anonymous)" : wrapper->name;
  function.line = next_line - line_starts_.begin();
  function.column = unit - next_line[-1] + 1;
  return function;
}

}  // namespace jitscope::symbols
