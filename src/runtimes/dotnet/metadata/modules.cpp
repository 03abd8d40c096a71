#include "dotnet/metadata/modules.h"

#include <algorithm>
#include <atomic>
#include <map>

#include "base/immortal.h"
#include "common/flat_string.h"
#include "common/guard.h"
#include "common/mapped_file.h"
#include "dotnet/clr/info.h"
#include "dotnet/clr/profiler.h"

namespace jitscope::dotnet {
namespace {

struct Modules {
  std::mutex collectible_gate;
  std::mutex mutex;  // Never held while calling the runtime.
  std::map<ModuleId, std::shared_ptr<Module>> by_id;
  std::map<uint64_t, std::shared_ptr<Module>> by_end;  // Those that can have precompiled code.
};

Immortal<Modules> modules;
constinit std::atomic<uint64_t> unloads = 0;

Result on_module_loaded(void* /*self*/, ModuleId id, Result status) {
  runtimes::guard([&] {
    if (status < 0 || !module_of(id)->is_collectible) return;
    const std::lock_guard wait(modules->collectible_gate);
  });
  return 0;
}

Result on_module_unloading(void* /*self*/, ModuleId id) {
  const std::lock_guard lock(modules->mutex);
  if (const auto node = modules->by_id.extract(id))
    std::erase_if(modules->by_end, [&](const auto& entry) { return entry.second == node.mapped(); });
  ++unloads;
  return 0;
}

}  // namespace

Module::Module(ModuleId id) : id_(id) {
  constexpr uint32_t kIsCollectible = 0x8;
  constexpr uint32_t kIsFlat = 0x20;
  const char* start = nullptr;
  uint32_t flags = 0;
  std::u16string name(PATH_MAX, 0);
  if (!kGetModule(info, id, &start, name.size() - 1, nullptr, name.data(), nullptr, &flags)) return;
  name.resize(name.find(u'\0'));
  path = runtimes::to_utf8({.utf16 = name});
  is_collectible = (flags & kIsCollectible) != 0;
  if (start == nullptr) return;
  base = reinterpret_cast<uint64_t>(start);
  is_flat = (flags & kIsFlat) != 0;
  // The runtime has checked that the headers and the sections lie within the image.
  image = PeImage({start, UINT32_MAX}, is_flat);  // NOLINT(bugprone-string-constructor)
}

const Metadata& Module::metadata() {
  std::call_once(has_metadata_, [&] { metadata_.emplace(id_, image.metadata()); });
  return *metadata_;
}

const cil::SymbolFile* Module::symbols() {
  std::call_once(has_symbols_, [&] { open_symbols(); });
  return symbols_.get();
}

void Module::open_symbols() {
  const std::string beside = path.substr(0, path.rfind('.')) + ".pdb";
  pdb_ = image.embedded_pdb();
  if (pdb_.empty() && path.starts_with('/')) pdb_ = runtimes::MappedFile(beside).bytes();
  if (pdb_.empty()) return;
  symbols_ = cil::open_portable_pdb(pdb_);
  if (symbols_ && image.names_pdb(symbols_->guid())) return;
  jitscope_warn((beside + (symbols_ ? " is from another build" : " is not a portable PDB") +
                 ", so its assembly has no lines")
                    .c_str());
  symbols_.reset();
  pdb_ = {};
}

void follow_modules() {
  constexpr Slot<7, uint32_t, ModuleId*, uint32_t*> kNextModules;
  set_callback(Callback::module_loaded, on_module_loaded);
  set_callback(Callback::module_unloading, on_module_unloading);
  watch(kWatchModules);
  void* list = nullptr;
  if (!kListModules(info, &list)) return;
  ModuleId id = 0;
  for (uint32_t count = 0; kNextModules(list, 1, &id, &count) && count == 1;) module_of(id);
  kRelease(list);
}

void forget_modules() {
  const std::lock_guard lock(modules->mutex);
  modules->by_id.clear();
  modules->by_end.clear();
  ++unloads;
}

std::shared_ptr<Module> module_of(ModuleId id) {
  std::unique_lock lock(modules->mutex);
  if (const auto known = modules->by_id.find(id); known != modules->by_id.end()) return known->second;
  lock.unlock();
  const auto made = std::make_shared<Module>(id);
  lock.lock();
  const std::shared_ptr<Module>& module = modules->by_id.try_emplace(id, made).first->second;
  if (!module->is_flat) modules->by_end[module->base + module->image.size()] = module;
  return module;
}

std::shared_ptr<Module> module_at(uint64_t address) {
  const std::lock_guard lock(modules->mutex);
  const auto found = modules->by_end.upper_bound(address);
  return found != modules->by_end.end() && found->second->base <= address ? found->second : nullptr;
}

std::unique_lock<std::mutex> exclude_collectible_modules() {
  std::unique_lock gate(modules->collectible_gate);
  const std::lock_guard lock(modules->mutex);
  if (std::ranges::any_of(modules->by_id, [](const auto& entry) { return entry.second->is_collectible; }))
    gate.unlock();
  return gate;
}

uint64_t unload_count() { return unloads.load(std::memory_order_acquire); }

}  // namespace jitscope::dotnet
