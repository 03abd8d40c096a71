#pragma once

// Reads the symbols and source lines of one binary on disk, and of its separate debug file if it has one. It
// never uses the network.

#include <elfutils/libdwfl.h>
#include <sys/stat.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/descriptor.h"
#include "format/records.h"
#include "symbols/dwarf_lines.h"
#include "symbols/process_code.h"

namespace jitscope::symbols {

class ElfSymbols {
 public:
  // Throws Error if the file cannot be read, or is not the build that was recorded.
  explicit ElfSymbols(const Module& module);
  ElfSymbols(const ElfSymbols&) = delete;
  ElfSymbols& operator=(const ElfSymbols&) = delete;

  // Whether the file has been written to since it was opened. It is memory-mapped, so a lookup could then
  // return names from the new content, or fault.
  bool is_overwritten() const;

  // The result has its frames, and a range that contains `address`.
  format::NativeSymbol look_up(Address address);

 private:
  struct Symbol {
    uint32_t start;  // Code lies in the first 4 GiB of a file.
    uint32_t size;
    const char* name;
  };

  struct Section {
    Address start;
    Address end;
    bool is_plt;
  };

  static int find_debug_file(Dwfl_Module* module, void** self, const char* name, Dwarf_Addr base,
                             const char* path, const char* link, GElf_Word crc, char** found);
  void read_sections();
  void read_symbols();
  bool read_table(Elf* file, unsigned type);
  void read_symbol_file(const std::string& path);
  void sort_symbols();

  Descriptor opened_file_;
  struct stat opened_ {};
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_;
  Dwfl_Module* module_ = nullptr;
  bool searched_for_debug_file_ = false;
  bool has_system_debug_file_ = false;
  std::vector<Section> sections_;
  std::vector<Symbol> symbols_;  // Sorted; libdw's lookup by address is linear.
  std::string symbol_file_;      // The content, which holds the names of its symbols.
  std::optional<DwarfLines> lines_;
  bool are_names_mangled_;
};

}  // namespace jitscope::symbols
