#include "capture/allocations/type_text.h"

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

std::string_view convert_utf16(const jitscope_name& name, std::span<char> out) {
  const auto unit_at = [&](size_t i) -> uint32_t {
    return name.size == 0 || i < name.size ? name.utf16[i] : 0;
  };
  size_t size = 0;
  for (size_t i = 0; name.size != 0 ? i < name.size : name.utf16[i] != 0; ++i) {
    uint32_t code = unit_at(i);
    if (code >> 10 == 0xd800 >> 10 && unit_at(i + 1) >> 10 == 0xdc00 >> 10) {
      code = 0x10000 + ((code & 0x3ff) << 10 | (unit_at(++i) & 0x3ff));
    } else if (code >> 11 == 0xd800 >> 11) {
      code = 0xfffd;
    }
    unsigned trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    if (size + trailing >= out.size()) break;
    constexpr std::array<uint32_t, 4> kLeads = {0, 0xc0, 0xe0, 0xf0};
    out[size++] = static_cast<char>(kLeads[trailing] | code >> 6 * trailing);
    while (trailing-- > 0) out[size++] = static_cast<char>(0x80 | (code >> 6 * trailing & 0x3f));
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
