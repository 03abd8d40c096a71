#pragma once

// Turns the names that the C# compiler and Mono generate back into the names in the source. This needs no
// Mono.

#include <span>
#include <string>
#include <string_view>

namespace jitscope::mono {

struct MethodName {
  std::string text;
  bool is_stub = false;
};

// As in "System.Collections.Generic.List.Add". Lambdas, local functions, iterators and async methods are
// named after the method that they were written in. `types` is outermost first.
std::string name_as_written(std::string_view name_space, std::span<const std::string_view> types,
                            std::string_view method);

// If `type` is the state machine of an iterator or an async method, the name of that method; else "".
std::string_view origin_of_state_machine(std::string_view type);

// For a method without a token, from Mono's full name and its own. A dynamic method is the program's.
MethodName name_of_wrapper(std::string_view full_name, std::string_view name);

}  // namespace jitscope::mono
