#include "interop/pprof/pprof_pruning.h"

namespace jitscope::interop {
namespace {

// pprof matches a name without its parameters, and without the dot that PowerPC puts before it.
std::string_view bare_name(std::string_view name) {
  if (name.starts_with('.')) name.remove_prefix(1);
  for (size_t at = 0; (at = name.find('(', at)) != std::string_view::npos; ++at) {
    const bool is_part_of_name = name.substr(at).starts_with("(anonymous namespace)") ||
                                 name.substr(0, at + 2).ends_with("operator()");
    if (!is_part_of_name) return name.substr(0, at);
  }
  return name;
}

}  // namespace

DroppedFrames::DroppedFrames(const std::string& drop, const std::string& keep)
    : drop_(drop, RE2::Quiet), keep_(keep, RE2::Quiet) {}

bool DroppedFrames::contains(std::string_view function) const {
  const auto matches = [&](const RE2& pattern) {
    return !pattern.pattern().empty() && RE2::FullMatch(bare_name(function), pattern);
  };
  return !function.empty() && error().empty() && matches(drop_) && !matches(keep_);
}

}  // namespace jitscope::interop
