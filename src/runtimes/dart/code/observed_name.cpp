#include "dart/code/observed_name.h"

namespace jitscope::dart {
namespace {

constexpr std::string_view kStub = "[Stub] ";

std::string without_private_keys(std::string_view name) {
  std::string result;
  for (size_t at = name.find('@'); at != std::string::npos; at = name.find('@')) {
    result += name.substr(0, at);
    name.remove_prefix(std::min(name.find_first_not_of("0123456789", at + 1), name.size()));
  }
  return result += name;
}

}  // namespace

std::string_view without_mixin_application(std::string_view name) {
  const size_t dot = name.find('.');
  return dot == std::string::npos || name.starts_with("new ") ? name : name.substr(name.rfind('&', dot) + 1);
}

bool looks_like_stub(std::string_view observed) {
  return observed.starts_with(kStub) || observed.find('_') == std::string::npos;
}

std::string stub_name(std::string_view observed) {
  return "stub " + without_private_keys(observed.substr(observed.starts_with(kStub) ? kStub.size() : 0));
}

std::string guess_function_name(std::string_view observed) {
  constexpr std::string_view kTopLevel = "::_";
  if (const size_t top = observed.find(kTopLevel); top != std::string::npos)
    return without_private_keys(observed.substr(top + kTopLevel.size()));
  // A library's name comes first, if it has one; most have a dot in theirs.
  if (const size_t dot = observed.find('.'); dot < observed.find('_')) {
    observed.remove_prefix(observed.find('_', std::min(dot + 2, observed.size())) + 1);
  }
  std::string name = without_private_keys(observed);
  if (const size_t end = name.find('_', name.find_first_not_of('_')); end != std::string::npos)
    name[end] = '.';
  return name;
}

}  // namespace jitscope::dart
