#include "dotnet/clr/profiler.h"

#include <dlfcn.h>

#include <algorithm>
#include <atomic>

#include "dotnet/clr/info.h"

namespace jitscope::dotnet {
namespace {

using Table = std::array<void*, static_cast<size_t>(Callback::is_secondary) + 1>;

constinit std::atomic<uint64_t> event_mask = 0;

Result do_nothing() { return 0; }

// A later runtime may ask for an interface with more functions than the table has.
Result query(void* self, const Guid* wanted, void** object) {
  constexpr auto kNoInterface = static_cast<Result>(0x80004002);
  // The first parts of the ids of IUnknown, IClassFactory, and ICorProfilerCallback 1 to 11.
  constexpr auto kKnown =
      std::to_array<uint32_t>({0, 1, 0x176fbed1, 0x8a8cc829, 0x4fd2ed52, 0x7b63b2e3, 0x8dfba405, 0xfc13df4b,
                               0xf76a2dba, 0x5bed9b15, 0x27583ec3, 0xcec5b60e, 0x42350846});
  *object = std::ranges::count(kKnown, wanted->first) != 0 ? self : nullptr;
  return *object != nullptr ? 0 : kNoInterface;
}

// An object is a pointer to its table.
Table* new_object() {
  auto* table = new Table;
  table->fill(reinterpret_cast<void*>(do_nothing));
  table->front() = reinterpret_cast<void*>(query);
  return table;
}

Table*& profiler() {
  static Table* object = new_object();
  return object;
}

Result create_profiler(void* /*self*/, void* /*outer*/, const Guid* wanted, void** object) {
  return query(&profiler(), wanted, object);
}

bool set_mask(uint64_t mask) {
  if (!kSetEventMasks(info, static_cast<uint32_t>(mask), mask >> 32)) return false;
  event_mask = mask;
  return true;
}

}  // namespace

void set_callback(Callback slot, void* function) { (*profiler())[static_cast<size_t>(slot)] = function; }

bool watch(uint64_t bits) { return set_mask(event_mask | bits); }
bool unwatch_all() { return set_mask(0); }

void* profiler_factory() {
  constexpr size_t kCreateInstance = 3;
  static Table* object = new_object();
  (*object)[kCreateInstance] = reinterpret_cast<void*>(create_profiler);
  return &object;
}

bool take_info(void* unknown) {
  constexpr Guid kInfo13{0x6e6c7ee2, 0x0701, 0x4ec2, {0x9d, 0x29, 0x2e, 0x87, 0x33, 0xb6, 0x69, 0x34}};
  return kQueryInterface(unknown, &kInfo13, &info);
}

std::string agent_path() {
  Dl_info own{};
  return dladdr(&event_mask, &own) != 0 ? own.dli_fname : "";
}

}  // namespace jitscope::dotnet
