#pragma once

#include <string>

#include "format/records.h"

namespace jitscope::symbols {

// The address that an ELF file gives its first loaded segment, or 0 if it cannot be read. Other tools count
// addresses from there.
Address first_segment_address(const std::string& path);

}  // namespace jitscope::symbols
