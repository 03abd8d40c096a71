#pragma once

// Reads the versions from the constants of Deno's binary. Each function returns "" if it finds none.

#include <string>
#include <string_view>

namespace jitscope::deno {

std::string v8_version_in(std::string_view constants);
std::string deno_version_in(std::string_view constants);

}  // namespace jitscope::deno
