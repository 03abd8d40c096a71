#pragma once

// Names the methods that Mono generates. This needs no Mono.

#include <string>
#include <string_view>

namespace jitscope::mono {

struct MethodName {
  std::string text;
  bool is_stub = false;
};

// For a method without a token, from Mono's full name and its own. A dynamic method is the program's.
MethodName name_of_wrapper(std::string_view full_name, std::string_view name);

}  // namespace jitscope::mono
