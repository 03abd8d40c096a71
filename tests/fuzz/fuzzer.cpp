// The entry points for libFuzzer, which leaves options with two dashes to us.

#include <cstdint>
#include <span>

#include "targets.h"

namespace {

jitscope::fuzz::Target target;

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(const int* count, char*** words) {
  constexpr std::string_view kOption = "--target=";
  std::string_view name;
  for (const std::string_view word : std::span(*words, *count)) {
    if (word.starts_with(kOption)) name = word.substr(kOption.size());
  }
  target = jitscope::fuzz::find_target(name);
  return 0;
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  jitscope::fuzz::run(target.uses[std::hash<std::string_view>()(input) % target.uses.size()], input);
  return 0;
}
