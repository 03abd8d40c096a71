#pragma once

// Finds the source lines and inlined calls of an address in DWARF debug information.

#include <elfutils/libdw.h>

#include <map>
#include <string_view>
#include <tuple>
#include <vector>

#include "codemap/code_map.h"
#include "format/records.h"

namespace jitscope::symbols {

// libdw's own scope lookup walks a whole compilation unit for each address, so this indexes a unit's
// functions once. The Dwarf handle is borrowed.
class DwarfLines {
 public:
  DwarfLines(Dwarf* dwarf, bool are_names_mangled);

  // Outermost first; empty if the address has no debug information.
  std::vector<format::NativeFrame> frames_at(Address address);

 private:
  using Place = std::tuple<std::string_view, uint32_t, uint32_t>;  // A name, a file and a line.

  format::NativeFrame frame_of(Dwarf_Die& function) const;
  bool is_forwarder(Dwarf_Die& unit, Dwarf_Die& function);

  bool are_names_mangled_;
  CodeMap<Dwarf_Die> units_;
  std::map<Dwarf_Off, CodeMap<Dwarf_Die>> functions_;            // By unit.
  std::map<Dwarf_Off, std::map<Place, uint32_t>> declarations_;  // How many functions have each, by unit.
};

}  // namespace jitscope::symbols
