#pragma once

// Cleans up the VM's names for functions and stubs.

#include <string>
#include <string_view>

namespace jitscope::dart {

// Guesses the source name from one such as "dart.core__List@0150898_add". The code observer joins the parts
// with '_', so a class whose name contains one is split at the wrong place.
std::string guess_function_name(std::string_view observed);

// A mixin's method belongs to a class that the compiler made up, as in "_Dog&Animal&Barks.bark".
std::string_view without_mixin_application(std::string_view name);

bool looks_like_stub(std::string_view observed);

// Without "[Stub] " and the keys of private names.
std::string stub_name(std::string_view observed);

}  // namespace jitscope::dart
