#pragma once

#include <cstdint>
#include <string_view>

namespace jitscope::runtimes {

// Redirects the calls of an imported function that one binary makes, by rewriting its global offset table.
// `inside` is any address in that binary. It does nothing if that is not possible.
void replace_import(const void* inside, std::string_view name, uint64_t replacement);

template <class Function>
void replace_import(const void* inside, std::string_view name, Function* replacement) {
  replace_import(inside, name, reinterpret_cast<uint64_t>(replacement));
}

}  // namespace jitscope::runtimes
