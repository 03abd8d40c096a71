#include "common/file_url.h"

#include <charconv>
#include <cstdint>

namespace jitscope::runtimes {

// The program's own percent_decode calls a shared library. An agent may load none but libc, so it has this
// loop.
std::string_view path_of_url(std::string_view url, std::span<char> buffer) {
  constexpr std::string_view kScheme = "file://";
  if (!url.starts_with(kScheme) || url.size() > buffer.size()) return url;
  size_t size = 0;
  for (size_t i = kScheme.size(); i < url.size(); ++i) {
    uint8_t byte = 0;
    const char* digits = url.data() + i + 1;
    const bool is_escape = url[i] == '%' && i + 2 < url.size() &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    buffer[size++] = is_escape ? static_cast<char>(byte) : url[i];
    if (is_escape) i += 2;
  }
  return {buffer.data(), size};
}

}  // namespace jitscope::runtimes
