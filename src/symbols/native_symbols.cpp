#include "symbols/native_symbols.h"

#include <fmt/core.h>

#include "base/error.h"
#include "symbols/elf_symbols.h"

namespace jitscope::symbols {

struct NativeSymbols::Binary {
  CodeMap<format::NativeSymbol> known;
  std::unique_ptr<ElfSymbols> file;
  bool was_opened = false;
};

NativeSymbols::NativeSymbols(Warn warn) : warn_(std::move(warn)) {}

NativeSymbols::~NativeSymbols() = default;

NativeSymbols::Binary& NativeSymbols::binary(const std::string& path, const std::string& build_id) {
  auto& entry = binaries_[path][build_id];
  if (!entry) entry = std::make_unique<Binary>();
  return *entry;
}

void NativeSymbols::add(format::NativeSymbol symbol) {
  const Address start = symbol.start;
  const uint64_t size = symbol.size;
  CodeMap<format::NativeSymbol>& known = binary(symbol.path, symbol.build_id).known;
  known.add(start, size, std::move(symbol));
}

NativeSymbols::Found NativeSymbols::look_up(const Module& module, Address address) {
  Binary& entry = binary(module.path, module.build_id);
  if (const auto* range = entry.known.find(address)) return {range->value, false};

  if (entry.file && entry.file->is_overwritten()) {
    entry.file.reset();
    entry.was_opened = false;
  }
  const bool is_vdso = module.path.starts_with("linux-vdso");  // Mapped by the kernel; it has no file.
  if (!is_vdso && !std::exchange(entry.was_opened, true)) {
    try {
      entry.file = std::make_unique<ElfSymbols>(module);
    } catch (const Error& error) {
      warn_(fmt::format("functions in {} are not named: {}", module.path, error.what()));
    }
  }
  format::NativeSymbol symbol =
      entry.file ? entry.file->look_up(address) : format::NativeSymbol{.start = address, .size = 1};
  if (is_vdso) symbol.frames = {{"[vdso]"}};
  symbol.path = module.path;
  symbol.build_id = module.build_id;
  add(std::move(symbol));

  static const format::NativeSymbol nameless;  // The last address has no valid range.
  const auto* range = entry.known.find(address);
  return {range != nullptr ? range->value : nameless, range != nullptr};
}

}  // namespace jitscope::symbols
