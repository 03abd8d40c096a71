#pragma once

#include <cstdint>
#include <string_view>

namespace jitscope::mono {

// Sends Mono's own calls of a library's function to another, if it can. Call it before Mono starts.
void replace_import(std::string_view name, uint64_t replacement);

template <class Function>
void replace_import(std::string_view name, Function* replacement) {
  replace_import(name, reinterpret_cast<uint64_t>(replacement));
}

}  // namespace jitscope::mono
