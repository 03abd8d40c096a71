#pragma once

#include "cil/symbol_file.h"

namespace jitscope::mono {

// Reads Mono's own kind of symbol file. Null for a file of another format.
std::unique_ptr<cil::SymbolFile> open_mdb(std::string_view bytes);

}  // namespace jitscope::mono
