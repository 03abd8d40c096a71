#pragma once

#include <string>
#include <string_view>

namespace jitscope::deno {

// In lower-case hexadecimal. Deno names cached files this way, and an agent may link no library for it.
std::string sha256(std::string_view text);

}  // namespace jitscope::deno
