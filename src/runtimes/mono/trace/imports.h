#pragma once

#include <cstdint>
#include <string_view>

namespace jitscope::mono {

// Redirects Mono's calls of an imported function, by rewriting its global offset table. It does nothing if
// that is not possible. Call it before Mono starts.
void replace_import(std::string_view name, uint64_t replacement);

template <class Function>
void replace_import(std::string_view name, Function* replacement) {
  replace_import(name, reinterpret_cast<uint64_t>(replacement));
}

}  // namespace jitscope::mono
