#include "spidermonkey/script_classes.h"

#include <array>
#include <atomic>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "common/class_outline.h"

namespace jitscope::spidermonkey {
namespace {

constexpr size_t kMaxBytes = size_t{16} << 20;
constexpr char16_t kReplacement = 0xfffd;

struct Script {
  const Script* next = nullptr;
  std::string file;
  size_t text_hash = 0;
  uint32_t first_line = 0;
  std::vector<uint32_t> line_starts;
  std::optional<runtimes::ClassOutline> outline;
  mutable std::atomic<bool> is_ambiguous = false;
};

std::array<std::atomic<const Script*>, 1024> buckets;
std::mutex mutex;  // For writers.
size_t used_bytes = 0;

std::atomic<const Script*>& bucket_of(std::string_view file) {
  return buckets[std::hash<std::string_view>()(file) % buckets.size()];
}

const Script* find(std::string_view file) {
  const Script* script = bucket_of(file).load(std::memory_order_acquire);
  while (script != nullptr && script->file != file) script = script->next;
  return script;
}

// These give one unit for each code point.
std::u16string code_points(std::string_view utf8) {
  std::u16string result;
  for (const char letter : utf8) {
    const auto byte = static_cast<uint8_t>(letter);
    if (byte < 0x80 || byte >= 0xc0) {
      result += static_cast<char16_t>(byte < 0x80   ? byte
                                      : byte < 0xe0 ? byte & 0x1f
                                      : byte < 0xf0 ? byte & 0x0f
                                                    : kReplacement);
    } else if (!result.empty() && result.back() != kReplacement) {
      result.back() = static_cast<char16_t>(result.back() << 6 | (byte & 0x3f));
    }
  }
  return result;
}

std::u16string code_points(std::u16string_view utf16) {
  std::u16string result;
  for (const char16_t unit : utf16) {
    if ((unit & 0xfc00) != 0xdc00) result += (unit & 0xfc00) == 0xd800 ? kReplacement : unit;
  }
  return result;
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

template <class Char>
void note(std::string_view file, uint32_t first_line, std::basic_string_view<Char> source) {
  const size_t text_hash = std::hash<std::basic_string_view<Char>>()(source) ^ first_line;
  const std::lock_guard lock(mutex);
  if (const Script* known = find(file)) {
    if (known->text_hash != text_hash) known->is_ambiguous = true;
    return;
  }
  if (used_bytes > kMaxBytes) return;
  auto* script = new Script{bucket_of(file), std::string(file), text_hash, first_line};
  constexpr std::array<Char, 5> kKeyword = {'c', 'l', 'a', 's', 's'};
  if (source.find(kKeyword.data(), 0, kKeyword.size()) != source.npos) {
    const std::u16string text = code_points(source);
    script->line_starts = line_starts_of(text);
    script->outline.emplace(runtimes::FlatString{.utf16 = text});
  }
  used_bytes += sizeof *script + file.size() + script->line_starts.capacity() * sizeof(uint32_t);
  bucket_of(file).store(script, std::memory_order_release);
}

}  // namespace

void note_script(std::string_view file, uint32_t first_line, std::string_view utf8) {
  note(file, first_line, utf8);
}

void note_script(std::string_view file, uint32_t first_line, std::u16string_view utf16) {
  note(file, first_line, utf16);
}

std::string_view class_at(std::string_view file, uint32_t line, uint32_t column) {
  const Script* script = find(file);
  if (script == nullptr || script->is_ambiguous || line - script->first_line >= script->line_starts.size())
    return {};
  return script->outline->class_at(int64_t{script->line_starts[line - script->first_line]} + column);
}

}  // namespace jitscope::spidermonkey
