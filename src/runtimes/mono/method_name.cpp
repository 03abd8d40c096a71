#include "mono/method_name.h"

#include <algorithm>

namespace jitscope::mono {

MethodName name_of_wrapper(std::string_view full_name, std::string_view name) {
  if (full_name.starts_with("(wrapper dynamic-method)"))
    return {std::string(name.empty() ? "(anonymous)" : name), false};
  std::string text(full_name);
  std::replace(text.begin(), text.end(), ':', '.');
  return {text, true};
}

}  // namespace jitscope::mono
