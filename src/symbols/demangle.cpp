#include "symbols/demangle.h"

#define HAVE_DECL_BASENAME 1  // Or libiberty declares it again, differently.
#include <libiberty/demangle.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace jitscope::symbols {

std::string demangle(std::string symbol) {
  for (const char* suffix : {"@", ".cold", ".part.", ".isra.", ".constprop.", ".lto_priv.", ".llvm."}) {
    symbol.resize(std::min(symbol.find(suffix, 1), symbol.size()));
  }
  const std::unique_ptr<char, void (*)(void*)> name(cplus_demangle(symbol.c_str(), DMGL_AUTO), std::free);
  return name ? name.get() : symbol;
}

}  // namespace jitscope::symbols
