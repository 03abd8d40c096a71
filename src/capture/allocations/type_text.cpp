#include "capture/allocations/type_text.h"

#include <utf8.h>

#include <algorithm>
#include <cstring>
#include <span>

namespace jitscope::capture {
namespace {

// As much as fits without cutting a character.
std::string_view cut_utf8(const jitscope_name& name, size_t capacity) {
  size_t size = name.size != 0 ? name.size : strnlen(name.utf8, capacity + 1);
  if (size <= capacity) return {name.utf8, size};
  for (size = capacity; size > 0 && (name.utf8[size] & 0xc0) == 0x80;) --size;
  return {name.utf8, size};
}

// Converts the characters that fit in `out`. An unpaired surrogate becomes U+FFFD. utfcpp's checked functions
// would throw for one, and an exception allocates.
std::string_view convert_utf16(const jitscope_name& name, std::span<char> out) {
  const auto has = [&](size_t i) { return name.size != 0 ? i < name.size : name.utf16[i] != 0; };
  const auto is_lead = [&](size_t i) { return (name.utf16[i] & 0xfc00) == 0xd800; };
  const auto is_trail = [&](size_t i) { return (name.utf16[i] & 0xfc00) == 0xdc00; };
  size_t size = 0;
  for (size_t i = 0, units = 0; has(i); i += units) {
    units = is_lead(i) && has(i + 1) && is_trail(i + 1) ? 2 : 1;
    std::array<char, 4> bytes{};
    char* end = units == 1 && (is_lead(i) || is_trail(i))
                    ? utf8::unchecked::append(0xfffd, bytes.data())
                    : utf8::unchecked::utf16to8(name.utf16 + i, name.utf16 + i + units, bytes.data());
    if (size + (end - bytes.data()) > out.size()) break;
    size = std::copy(bytes.data(), end, &out[size]) - out.data();
  }
  return {out.data(), size};
}

}  // namespace

TypeText::TypeText(const jitscope_object_type& type) {
  add(type.class_name);
  add(type.descriptive_name);
  add(type.type_name);
  format::encode(*this, std::min<uint32_t>(type.coarse, JITSCOPE_COARSE_OTHER));
}

void TypeText::append(const char* bytes, size_t size) {
  std::memcpy(&bytes_[size_], bytes, size);
  size_ += size;
}

void TypeText::add(const jitscope_name& name) {
  if (name.utf8 != nullptr) return format::encode(*this, cut_utf8(name, kMaxNameSize));
  if (name.utf16 == nullptr) return push_back(0);
  std::array<char, kMaxNameSize> converted;
  format::encode(*this, convert_utf16(name, converted));
}

}  // namespace jitscope::capture
