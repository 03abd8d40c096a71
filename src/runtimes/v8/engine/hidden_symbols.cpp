#include "v8/engine/hidden_symbols.h"

#include <dlfcn.h>
#include <elf.h>

#include <algorithm>
#include <array>
#include <string>

#include "common/symbol_table.h"
#include "v8/engine/engine.h"

namespace jitscope::v8 {
namespace {

using runtimes::TableSymbol;

enum Kind : size_t {
  kReasonName,
  kBytecodeSizes,
  kFlags,
  kCompile,
  kAddNode,
  kFinish,
  kEmitter,
  kDispatcher
};

constexpr std::array<std::string_view, kEmitter> kNames = {
    "_ZN2v88internal24DeoptimizeReasonToStringENS0_16DeoptimizeReasonE",
    "_ZN2v88internal11interpreter9Bytecodes14kBytecodeSizesE",
    "_ZN2v88internal8v8_flagsE",
    "_ZN2v88internal6maglev14MaglevCompiler7CompileEPNS0_12LocalIsolateEPNS1_21MaglevCompilationInfoE",
    "_ZN2v88internal6maglev18MaglevGraphBuilder25AddInitializedNodeToGraphEPNS1_4NodeE",
    "_ZN2v88internal6maglev14MaglevCompiler12GenerateCodeEPNS0_7IsolateEPNS1_21MaglevCompilationInfoE"};

std::optional<size_t> kind_of(std::string_view name) {
  if (const auto* known = std::find(kNames.begin(), kNames.end(), name); known != kNames.end())
    return known - kNames.begin();
  if (!name.starts_with("_ZN2v88internal6maglev")) return std::nullopt;
  if (name.ends_with("12GenerateCodeEPNS1_15MaglevAssemblerERKNS1_15ProcessingStateE")) return kEmitter;
  if (name.find("33MaglevCodeGeneratingNodeProcessor") != std::string_view::npos) return kDispatcher;
  return std::nullopt;
}

// Node 20 and 22 export all that we need of them.
std::vector<TableSymbol> find_exported() {
  std::vector<TableSymbol> symbols;
  for (const Kind kind : {kReasonName, kBytecodeSizes, kFlags}) {
    void* address = dlsym(RTLD_DEFAULT, std::string(kNames[kind]).c_str());
    Dl_info info{};
    void* entry = nullptr;
    if (address == nullptr || dladdr1(address, &info, &entry, RTLD_DL_SYMENT) == 0 || entry == nullptr)
      continue;
    symbols.push_back(
        {kind, reinterpret_cast<uint64_t>(address), static_cast<const Elf64_Sym*>(entry)->st_size});
  }
  return symbols;
}

HiddenSymbols find_hidden_symbols() {
  std::vector<TableSymbol> symbols = find_exported();
  const auto* library = reinterpret_cast<void*>(engine().current_isolate);
  if (symbols.size() <= kFlags)
    std::ranges::copy(runtimes::read_symbol_table(library, kind_of), std::back_inserter(symbols));
  HiddenSymbols found;
  for (const TableSymbol& symbol : symbols) {
    const std::span bytes(reinterpret_cast<uint8_t*>(symbol.address), symbol.size);
    switch (static_cast<Kind>(symbol.kind)) {
      case kReasonName:
        found.deopt_reason_name = reinterpret_cast<const char* (*)(uint32_t)>(symbol.address);
        break;
      case kBytecodeSizes: found.bytecode_sizes = bytes; break;
      case kFlags: found.flag_values = bytes; break;
      case kCompile: found.maglev.compile = bytes; break;
      case kAddNode: found.maglev.add_node = bytes; break;
      case kFinish: found.maglev.finish = bytes; break;
      case kEmitter: found.maglev.emitters.push_back(bytes); break;
      case kDispatcher: found.maglev.dispatchers.push_back(bytes); break;
    }
  }
  return found;
}

}  // namespace

const HiddenSymbols& hidden_symbols() {
  // Workers can outlive static destructors.
  static const HiddenSymbols& symbols =
      supplied_symbols() != nullptr ? *supplied_symbols() : *new HiddenSymbols(find_hidden_symbols());
  return symbols;
}

}  // namespace jitscope::v8
