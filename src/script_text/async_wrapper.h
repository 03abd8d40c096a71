#pragma once

// Finds the function that an author wrote, given the inner function that a compiler made from it.
//
// For an older target, TypeScript, esbuild and SWC move the body of an async function or a generator into an
// inner function, which they pass to a helper:
//
//   function load(url) { return __awaiter(this, void 0, void 0, function* () { ... }); }
//
// All the time is spent in the inner function, which has no name and no entry in the source map. So we report
// the outer one.

#include <optional>
#include <string>
#include <string_view>

namespace jitscope::script_text {

template <class Char>
struct Wrapper {
  size_t start = 0;
  std::basic_string<Char> name;  // Without its class; "" if it has none.
};

// If the function that starts at `start` is such a body, the function that its author wrote. As in the
// engines, a function starts at its parameters.
template <class Char>
std::optional<Wrapper<Char>> async_wrapper(std::basic_string_view<Char> source, size_t start);

}  // namespace jitscope::script_text
