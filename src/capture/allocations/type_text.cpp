#include "capture/allocations/type_text.h"

#include <algorithm>
#include <cstring>
#include <locale>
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

// The standard converter needs no locale and does not allocate. Its own destructor is protected.
struct Utf16Converter : std::codecvt<char16_t, char8_t, std::mbstate_t> {};

// Converts the characters that fit in `out`. An unpaired surrogate becomes U+FFFD.
std::string_view convert_utf16(const jitscope_name& name, std::span<char> out) {
  constexpr std::u8string_view kReplacement = u8"\uFFFD";
  const auto* from = reinterpret_cast<const char16_t*>(name.utf16);
  const char16_t* end = from + (name.size != 0 ? name.size : std::u16string_view(from).size());
  auto* const start = reinterpret_cast<char8_t*>(out.data());
  char8_t* to = start;
  for (;; ++from) {
    std::mbstate_t shift{};
    const auto result = Utf16Converter().out(shift, from, end, from, to, start + out.size(), to);
    const bool is_unpaired = result == std::codecvt_base::error || (end - from == 1 && *from >> 11 == 0x1b);
    if (!is_unpaired || to - start + kReplacement.size() > out.size()) break;
    to = std::ranges::copy(kReplacement, to).out;
  }
  const size_t size = to - start;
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
