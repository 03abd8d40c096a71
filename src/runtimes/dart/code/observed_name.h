#pragma once

#include <string>
#include <string_view>

namespace jitscope::dart {

// The best that can be made of a name from the code observer, such as "dart.core__List@0150898_add". That
// joins its parts with '_', so a class whose name has one is split at the wrong place.
std::string guess_function_name(std::string_view observed);

// A mixin's method belongs to a class that the compiler made up, as in "_Dog&Animal&Barks.bark".
std::string_view without_mixin_application(std::string_view name);

bool looks_like_stub(std::string_view observed);

// Without "[Stub] " and the keys of private names.
std::string stub_name(std::string_view observed);

}  // namespace jitscope::dart
