#pragma once

#include <string>
#include <string_view>

namespace jitscope::runtimes {

// The characters of a JavaScript string that is in one piece; one of the two is empty.
struct FlatString {
  std::string_view latin1;
  std::u16string_view utf16;
};

std::string to_utf8(FlatString string);

}  // namespace jitscope::runtimes
