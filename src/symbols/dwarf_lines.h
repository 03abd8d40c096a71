#pragma once

#include <elfutils/libdw.h>

#include <map>
#include <vector>

#include "codemap/code_map.h"
#include "format/records.h"

namespace jitscope::symbols {

// Source lines and inlined calls from debug information. libdw's own scope lookup walks a whole unit for
// each address, so this indexes a unit's functions once.
class DwarfLines {
 public:
  DwarfLines(Dwarf* dwarf, bool are_names_mangled);

  // Outermost first; empty if the address has no debug information.
  std::vector<format::NativeFrame> frames_at(Address address);

 private:
  format::NativeFrame frame_of(Dwarf_Die& function) const;

  bool are_names_mangled_;
  CodeMap<Dwarf_Die> units_;
  std::map<Dwarf_Off, CodeMap<Dwarf_Die>> functions_;  // By unit.
};

}  // namespace jitscope::symbols
