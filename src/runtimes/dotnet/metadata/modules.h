#pragma once

// The loaded modules, each with its names and lines. Any thread may use them.

#include <memory>
#include <mutex>
#include <optional>

#include "cil/symbol_file.h"
#include "dotnet/metadata/metadata.h"
#include "dotnet/metadata/pe_image.h"

namespace jitscope::dotnet {

class Module {
 public:
  explicit Module(ModuleId id);

  // These two open what they return at the first call.
  const Metadata& metadata();
  const cil::SymbolFile* symbols();  // Null without a PDB.

  std::string path;  // Only a name, if the module has no file.
  uint64_t base = 0;
  bool is_flat = true;
  bool is_collectible = false;
  PeImage image;

 private:
  void open_symbols();

  ModuleId id_;
  std::once_flag has_metadata_;
  std::once_flag has_symbols_;
  std::optional<Metadata> metadata_;
  std::string pdb_;  // A copy, since a build may rewrite the file.
  std::unique_ptr<cil::SymbolFile> symbols_;
};

// Starts to keep the list, with the modules that are loaded already.
void follow_modules();
void forget_modules();

std::shared_ptr<Module> module_of(ModuleId id);

// The module whose image has this address, or null.
std::shared_ptr<Module> module_at(uint64_t address);

// If no module that can be unloaded is loaded, the result holds a lock that makes the next one wait.
std::unique_lock<std::mutex> exclude_collectible_modules();

// When this changes, the id of a module, a class or a function may have gone to another.
uint64_t unload_count();

}  // namespace jitscope::dotnet
