#include "spidermonkey/frames/known_scripts.h"

#include <algorithm>
#include <array>
#include <mutex>

#include "common/flat_string.h"
#include "common/script_source.h"
#include "javascript/plan.h"

namespace jitscope::spidermonkey {
namespace {

constexpr size_t kMaxBytes = size_t{16} << 20;
constexpr size_t kMaxFileInLabel = 200;

std::array<std::atomic<const KnownScript*>, 1024> buckets;
std::mutex mutex;  // For writers.
size_t used_bytes = 0;

std::string_view as_in_label(std::string_view file) { return file.substr(0, kMaxFileInLabel); }

std::atomic<const KnownScript*>& bucket_of(std::string_view file) {
  return buckets[std::hash<std::string_view>()(as_in_label(file)) % buckets.size()];
}

// These give one unit for each column.
std::u16string units_of(std::u16string_view utf16, Columns columns) {
  if (columns == Columns::utf16_from_1) return std::u16string(utf16);
  std::u16string result;
  for (const char16_t unit : utf16) {
    if ((unit & 0xfc00) != 0xdc00)
      result += (unit & 0xfc00) == 0xd800 ? runtimes::kReplacementCharacter : unit;
  }
  return result;
}

std::u16string units_of(std::string_view utf8, Columns columns) {
  return units_of(runtimes::to_utf16(utf8), columns);
}

std::vector<uint32_t> line_starts_of(std::u16string_view text) {
  std::vector<uint32_t> starts = {0};
  for (uint32_t i = 0; i < text.size(); ++i) {
    const bool is_lone_return = text[i] == u'\r' && !text.substr(i + 1).starts_with(u'\n');
    if (text[i] == u'\n' || is_lone_return || text[i] == u'\u2028' || text[i] == u'\u2029')
      starts.push_back(i + 1);
  }
  return starts;
}

}  // namespace

const KnownScript* KnownScript::find(std::string_view file) {
  const KnownScript* script = bucket_of(file).load(std::memory_order_acquire);
  while (script != nullptr && as_in_label(script->file_) != as_in_label(file)) script = script->next_;
  return script;
}

template <class Char>
void KnownScript::add(std::string_view file, uint32_t first_line, std::basic_string_view<Char> source,
                      Columns columns) {
  const size_t text_hash = std::hash<std::basic_string_view<Char>>()(source) ^ first_line;
  const std::lock_guard lock(mutex);
  if (const KnownScript* known = find(file)) {
    if (known->text_hash_ != text_hash) known->has_two_texts_ = true;
    if (known->file_ != file) known->has_two_files_ = true;
    return;
  }
  if (used_bytes > kMaxBytes) return;
  auto* script = new KnownScript;
  script->next_ = bucket_of(file);
  script->file_ = file;
  script->text_hash_ = text_hash;
  script->first_line_ = first_line;
  script->read(units_of(source, columns));
  constexpr size_t kUsualEntry = 100;
  used_bytes += sizeof *script + file.size() + script->line_starts_.capacity() * sizeof(uint32_t) +
                (script->quoted_names_.size() + script->wrappers_.size()) * kUsualEntry;
  bucket_of(file).store(script, std::memory_order_release);
}

void KnownScript::note(std::string_view file, uint32_t first_line, std::string_view utf8, Columns columns) {
  add(file, first_line, utf8, columns);
}

void KnownScript::note(std::string_view file, uint32_t first_line, std::u16string_view utf16,
                       Columns columns) {
  add(file, first_line, utf16, columns);
}

void KnownScript::read(std::u16string_view text) {
  line_starts_ = line_starts_of(text);
  read_quoted_names(text);
  read_wrappers(text);
  if (javascript::clashes_with_hooks(text)) shifts_.emplace(text, first_line_);
  if (text.find(u"class") != std::string::npos) outline_.emplace(runtimes::FlatString{.utf16 = text});
  if (!outline_) line_starts_ = std::vector<uint32_t>();
}

// Only those that look like a name that the engine has made up.
void KnownScript::read_quoted_names(std::u16string_view text) {
  constexpr size_t kMaxLength = 200;
  for (size_t end = 1; end + 1 < text.size(); ++end) {
    if ((text[end] != '\'' && text[end] != '"') ||
        std::u16string_view(u"(: ").find(text[end + 1]) == std::string::npos)
      continue;
    const size_t length = std::min(end, kMaxLength);
    std::u16string_view name = text.substr(end - length, length);
    const size_t quote = name.rfind(text[end]);
    name.remove_prefix(quote + 1);
    if (quote != std::string::npos && name.find('\n') == std::string::npos &&
        (name.find('/') != std::string::npos || name.ends_with('<')))
      quoted_names_.insert(runtimes::to_utf8({.utf16 = name}));
  }
}

void KnownScript::read_wrappers(std::u16string_view text) {
  for (size_t at = 0; (at = text.find('(', text.find(u"function", at))) != std::string::npos;) {
    if (const auto written = runtimes::written_function_at({.utf16 = text}, static_cast<int64_t>(at)))
      wrappers_[place_of(at)] = {written->name, place_of(written->start)};
  }
}

Place KnownScript::place_of(size_t position) const {
  const auto line = std::upper_bound(line_starts_.begin(), line_starts_.end(), position) - 1;
  return {first_line_ + static_cast<uint32_t>(line - line_starts_.begin()),
          static_cast<uint32_t>(position - *line + 1)};
}

std::string_view KnownScript::file() const { return has_two_files_ ? as_in_label(file_) : file_; }

KnownScript::Function KnownScript::as_written(std::string_view name, Place start) const {
  Function function{.name = name, .start = start};
  if (has_two_texts_) return function;
  if (const auto wrapper = wrappers_.find(start); wrapper != wrappers_.end())
    function = {.name = wrapper->second.name, .start = wrapper->second.start};
  if (const uint32_t line = function.start.line - first_line_; outline_ && line < line_starts_.size())
    function.class_name = outline_->class_at(int64_t{line_starts_[line]} + function.start.column - 1);
  if (shifts_) function.start.column = shifts_->original_column(function.start);
  return function;
}

}  // namespace jitscope::spidermonkey
