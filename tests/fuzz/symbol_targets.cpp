// What the recorder and the agents read of the program: its binaries, its symbol files and its scripts.

#include <cstring>

#include "common/class_outline.h"
#include "dotnet/metadata/pe_image.h"
#include "elf/dwarf_expression.h"
#include "elf/loaded_object.h"
#include "elf/unwind_table.h"
#include "mono/symbols/mdb_file.h"
#include "symbols/elf_symbols.h"
#include "symbols/source_map.h"
#include "symbols/source_map_file.h"
#include "targets.h"

namespace jitscope::fuzz {
namespace {

uint64_t address_of(std::string_view input) { return reinterpret_cast<uint64_t>(input.data()); }

class InputMemory final : public elf::Memory {
 public:
  explicit InputMemory(std::string_view input) : input_(input) {}

  bool read(uint64_t address, void* out, size_t size) override {
    const uint64_t offset = address - address_of(input_);
    return offset <= input_.size() && input_.copy(static_cast<char*>(out), size, offset) == size;
  }

 private:
  std::string_view input_;
};

void read_loaded_object(std::string_view input) {
  InputMemory memory(input);
  const auto object = elf::object_with_header(address_of(input), "library", memory);
  if (!object) return;
  object->build_id(memory);
  object->readable_segments(memory);
}

// The seeds have no build id, and their code in their first pages.
void read_symbols(std::string_view input) {
  const MemoryFile file(input);
  symbols::ElfSymbols symbols({.path = file.path()});
  for (Address address = 0; address < 0x1400; address += 0x14) symbols.look_up(address);
}

// The input starts with .eh_frame_hdr, and its code lies before it.
void read_unwind_table(std::string_view input) {
  const uint64_t header = address_of(input);
  elf::Segments segments;
  segments.add(header, input.size());
  InputMemory memory(input);
  elf::Registers registers;
  for (unsigned number = 0; number < elf::kRegisterCount; ++number) registers.set(number, header);
  for (uint64_t distance = 0; distance < 0x400; distance += 7) {
    const elf::UnwindRule rule = elf::find_unwind_rule(segments, header, header - distance);
    for (const elf::Location& place : {rule.cfa, rule.fp, rule.return_address}) {
      if (rule.found && place.kind == elf::Location::Kind::expression)
        elf::evaluate({place.expression, place.expression + place.offset}, registers, memory, header);
    }
  }
}

void read_source_map(std::string_view input) {
  const MemoryFile file(input);
  const std::string url = input.starts_with("data:") ? std::string(input) : file.path();
  const symbols::SourceMap map({1, symbols::load_source_map("/app/main.js", url)});
  map.only_source();
  for (uint32_t line = 0; line < 5; ++line) {
    for (const uint32_t column : {0U, 1U, 9U, UINT32_MAX}) map.find(line, column);
  }
}

void read_mono_symbols(std::string_view input) {
  constexpr uint32_t kFirstMethod = 0x06000000;
  for (const auto open : {mono::open_mdb, cil::open_portable_pdb}) {
    const auto file = open(input);
    for (uint32_t method = 0; file && method < 12; ++method) {
      const auto points = file->points_of(kFirstMethod + method);
      if (!points.empty()) file->file_name(points.back().file);
    }
  }
}

void read_assembly(std::string_view input) {
  for (const bool is_flat : {true, false}) {
    const dotnet::PeImage image(input, is_flat);
    image.metadata();
    image.names_pdb("0123456789abcdef");
    image.end_of_handlers(0x2050);
    dotnet::rows_from(image.function_table(), 12, 0x2050);
    read_mono_symbols(image.embedded_pdb());
  }
}

void read_script(std::string_view input) {
  const std::u16string wide(input.begin(), input.end());
  for (const runtimes::FlatString source : {runtimes::FlatString{.latin1 = input}, {.utf16 = wide}}) {
    const runtimes::ClassOutline outline(source);
    for (size_t position = 0; position <= input.size(); position += 5)
      runtimes::qualify(input.substr(position, 8), outline.class_at(static_cast<int64_t>(position)));
  }
}

}  // namespace

std::vector<Target> symbol_targets() {
  return {{"elf", {read_symbols, read_loaded_object}},
          {"unwind", {read_unwind_table}},
          {"source_map", {read_source_map}},
          {"mono_symbols", {read_mono_symbols}},
          {"assembly", {read_assembly}},
          {"script", {read_script}}};
}

}  // namespace jitscope::fuzz
