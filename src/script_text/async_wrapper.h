#pragma once

// For an older target, TypeScript, esbuild and SWC move the body of an async function or a generator into an
// inner function, which they pass to a helper:
//
//   function load(url) { return __awaiter(this, void 0, void 0, function* () { ... }); }
//
// All the time is spent in the inner one. It has no name, and a source map has no place for its start.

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
