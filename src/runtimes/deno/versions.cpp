#include "deno/versions.h"

#include "common/executable.h"

namespace jitscope::deno {

// V8 appends its embedder's name, as in "15.0.245.2-rusty".
std::string v8_version_in(std::string_view constants) {
  const size_t end = runtimes::find_text(constants, std::string("-rusty") + '\0');
  if (end == std::string_view::npos) return {};
  const std::string_view before = constants.substr(0, end);
  return std::string(before.substr(before.find_last_not_of("0123456789.") + 1));
}

// Rust's strings have no terminator, so a version's end is certain only where a second user agent follows.
std::string deno_version_in(std::string_view constants) {
  constexpr std::string_view kAgent = "Deno/";
  for (size_t at = 0; (at = runtimes::find_text(constants, kAgent, at)) != std::string_view::npos;) {
    at += kAgent.size();
    const std::string_view version = runtimes::version_at(constants.substr(at));
    if (!version.empty() && constants.substr(at + version.size()).starts_with(kAgent))
      return std::string(version);
  }
  return {};
}

}  // namespace jitscope::deno
