#include "symbols/text_encoding.h"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "base/error.h"

namespace jitscope::symbols {

std::string decode_text(std::string bytes, const std::string& name) {
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.erase(0, 3);
  using namespace std::string_view_literals;
  const bool is_utf32 = bytes.starts_with("\xff\xfe\0\0"sv) || bytes.starts_with("\0\0\xfe\xff"sv);
  if (!is_utf32 && !bytes.starts_with("\xff\xfe") && !bytes.starts_with("\xfe\xff")) return bytes;
  const char* encoding = is_utf32 ? "UTF-32" : "UTF-16";
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(converter) == -1)
    throw Error(
        fmt::format("{} is in {}, which this system cannot convert: {}", name, encoding, errno_text()));
  std::string text(bytes.size() / 2 * 3, '\0');
  char* from = bytes.data();
  char* to = text.data();
  size_t left = bytes.size();
  size_t room = text.size();
  iconv(converter, &from, &left, &to, &room);
  iconv_close(converter);
  text.resize(text.size() - room);
  if (left > 0)
    throw Error(fmt::format("{}, line {}: it is not valid {}", name,
                            std::count(text.begin(), text.end(), '\n') + 1, encoding));
  return text;
}

}  // namespace jitscope::symbols
