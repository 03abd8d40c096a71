#include "common/flat_string.h"

#include <array>
#include <cstdint>

namespace jitscope::runtimes {
namespace {

void append_utf8(std::string& out, uint32_t point) {
  const int extra = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  constexpr std::array<uint32_t, 4> kLead = {0, 0xc0, 0xe0, 0xf0};
  out.push_back(static_cast<char>(kLead[extra] | point >> (6 * extra)));
  for (int i = extra - 1; i >= 0; --i) out.push_back(static_cast<char>(0x80 | (point >> (6 * i) & 0x3f)));
}

}  // namespace

std::string to_utf8(FlatString string) {
  std::string out;
  out.reserve(string.latin1.size() + string.utf16.size());
  for (const char letter : string.latin1) append_utf8(out, static_cast<uint8_t>(letter));
  const std::u16string_view units = string.utf16;
  for (size_t i = 0; i < units.size(); ++i) {
    const bool is_pair = units[i] >> 10 == 0x36 && i + 1 < units.size() && units[i + 1] >> 10 == 0x37;
    append_utf8(out, is_pair ? 0x10000 + ((units[i] & 0x3ffU) << 10 | (units[i + 1] & 0x3ffU)) : units[i]);
    if (is_pair) ++i;
  }
  return out;
}

}  // namespace jitscope::runtimes
