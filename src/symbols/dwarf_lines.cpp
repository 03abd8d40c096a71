#include "symbols/dwarf_lines.h"

#include <dwarf.h>

#include <filesystem>
#include <optional>
#include <utility>

#include "symbols/demangle.h"

namespace jitscope::symbols {
namespace {

void add_ranges(Dwarf_Die& die, CodeMap<Dwarf_Die>& ranges) {
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (ptrdiff_t next = 0; (next = dwarf_ranges(&die, next, &base, &start, &end)) > 0;) {
    if (start != 0) ranges.add(start, end - start, die);  // The linker leaves discarded code at 0.
  }
}

uint32_t number(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr_integrate(&die, name, &attribute), &value);
  return static_cast<uint32_t>(value);
}

std::optional<Dwarf_Die> child_at(Dwarf_Die& scope, Address address) {
  Dwarf_Die child;
  for (int status = dwarf_child(&scope, &child); status == 0; status = dwarf_siblingof(&child, &child)) {
    if (dwarf_haspc(&child, address) > 0) return child;
  }
  return std::nullopt;
}

// A compiler records each source file as it was given, which may be relative to the folder that it ran in.
std::string source_path(Dwarf_Die& die, const char* file) {
  if (file == nullptr) return {};
  Dwarf_Die unit;
  Dwarf_Attribute attribute;
  const char* folder =
      dwarf_formstring(dwarf_attr(dwarf_diecu(&die, &unit, nullptr, nullptr), DW_AT_comp_dir, &attribute));
  if (folder == nullptr || *folder != '/' || *file == '/') return file;
  return (std::filesystem::path(folder) / file).lexically_normal();
}

bool is_artificial(Dwarf_Die& die) {
  Dwarf_Attribute attribute;
  bool flag = false;
  return dwarf_formflag(dwarf_attr(&die, DW_AT_artificial, &attribute), &flag) == 0 && flag;
}

}  // namespace

format::NativeFrame DwarfLines::frame_of(Dwarf_Die& function) const {
  Dwarf_Attribute attribute;
  const char* name = dwarf_formstring(dwarf_attr_integrate(&function, DW_AT_linkage_name, &attribute));
  if (name == nullptr) name = dwarf_diename(&function);
  if (name == nullptr) name = "";
  return {are_names_mangled_ ? demangle(name) : name, source_path(function, dwarf_decl_file(&function)),
          number(function, DW_AT_decl_line)};
}

DwarfLines::DwarfLines(Dwarf* dwarf, bool are_names_mangled) : are_names_mangled_(are_names_mangled) {
  Dwarf_CU* unit = nullptr;
  Dwarf_Die die;
  while (dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &die, nullptr) == 0) add_ranges(die, units_);
}

// A compiler may wrap a function in one that it makes up, and give that the same name and place. Dart does so
// for tear-offs and dynamic calls.
bool DwarfLines::is_forwarder(Dwarf_Die& unit, Dwarf_Die& function) {
  if (are_names_mangled_ || !is_artificial(function)) return false;
  const auto place_of = [](Dwarf_Die& die) {
    const char* name = dwarf_diename(&die);
    return Place(name != nullptr ? name : "", number(die, DW_AT_decl_file), number(die, DW_AT_decl_line));
  };
  const auto [counts, is_new] = declarations_.try_emplace(dwarf_dieoffset(&unit));
  Dwarf_Die child;
  for (int status = is_new ? dwarf_child(&unit, &child) : 1; status == 0;
       status = dwarf_siblingof(&child, &child)) {
    if (dwarf_tag(&child) == DW_TAG_subprogram && dwarf_hasattr(&child, DW_AT_name) != 0)
      ++counts->second[place_of(child)];
  }
  return counts->second[place_of(function)] > 1;
}

std::vector<format::NativeFrame> DwarfLines::frames_at(Address address) {
  const auto* unit_range = units_.find(address);
  if (unit_range == nullptr) return {};
  Dwarf_Die unit = unit_range->value;
  const auto [functions, is_new] = functions_.try_emplace(dwarf_dieoffset(&unit));
  if (is_new) {
    const auto add = [](Dwarf_Die* function, void* ranges) -> int {
      add_ranges(*function, *static_cast<CodeMap<Dwarf_Die>*>(ranges));
      return DWARF_CB_OK;
    };
    dwarf_getfuncs(&unit, add, &functions->second, 0);
  }
  const auto* function = functions->second.find(address);
  if (function == nullptr) return {};

  Dwarf_Die outermost = function->value;
  std::vector<format::NativeFrame> frames = {frame_of(outermost)};
  bool is_in_forwarder = is_forwarder(unit, outermost);
  for (auto scope = child_at(outermost, address); scope; scope = child_at(*scope, address)) {
    if (dwarf_tag(&*scope) != DW_TAG_inlined_subroutine) continue;
    frames.back().line = number(*scope, DW_AT_call_line);
    if (std::exchange(is_in_forwarder, is_forwarder(unit, *scope))) frames.pop_back();
    frames.push_back(frame_of(*scope));
  }
  if (is_in_forwarder) {
    frames.pop_back();
    return frames.empty() ? std::vector<format::NativeFrame>{{"stub Forwarder"}} : frames;
  }
  // A line of another file, such as a macro's, would be misread as one of the function's.
  Dwarf_Line* entry = dwarf_getsrc_die(&unit, address);
  const char* file = dwarf_linesrc(entry, nullptr, nullptr);
  int line = 0;
  if (file != nullptr && frames.back().file == source_path(unit, file) && dwarf_lineno(entry, &line) == 0)
    frames.back().line = line;
  return frames;
}

}  // namespace jitscope::symbols
