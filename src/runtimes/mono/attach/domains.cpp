#include "mono/attach/domains.h"

#include <jitscope/jitscope.h>
#include <mono/metadata/class.h>
#include <mono/metadata/object.h>
#include <mono/metadata/profiler.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "common/safe_read.h"
#include "mono/runtime_thread.h"

// Mono exports it, and has it in no public header.
extern "C" void* mono_vtable_get_static_field_data(MonoVTable* vtable) __attribute__((weak));

namespace jitscope::mono {
namespace {

// In bytes, from the start of a MonoDomain, a MonoImage, a MonoAotModule or a MonoVTable. A domain has
// mutexes before its tables, and their size depends on the architecture.
constexpr size_t kDomainVtables = 0xb8 + sizeof(pthread_mutex_t);
constexpr size_t kDomainCode = 0xf8 + 2 * sizeof(pthread_mutex_t);
constexpr size_t kDomainAotImages = kDomainCode + sizeof(void*);
constexpr size_t kImageAotModule = 0x4a8;
constexpr size_t kModuleCodeStart = 128;
constexpr size_t kModuleMethods = 192;
constexpr size_t kModuleLoadedBits = 264;
constexpr size_t kVtableDomain = 16;

struct DomainVersion {
  std::string_view prefix;
  size_t module_method_count;
};

constexpr std::array kDomainVersions = {DomainVersion{"6.8.", 0x33c}, DomainVersion{"6.12.", 0x344}};
const DomainVersion* domain_version = nullptr;

// The start of a MonoJitInfo.
struct TableEntry {
  static constexpr uint32_t kFromAot = 1U << 21;
  static constexpr uint32_t kTrampoline = 1U << 28;
  static constexpr uint32_t kInterpreted = 1U << 29;

  void* owner;  // A method, a trampoline's description or an image. Null once the entry is removed.
  const void* next;
  const uint8_t* start;
  uint32_t unwind_info;
  uint32_t size;
  uint32_t flags;
};

struct TableChunk {
  int32_t references;
  int32_t size;
  std::array<const void*, 2> end_and_tombstone;
  std::array<TableEntry*, 64> entries;
};

// A MonoJitInfoTable. Pointers to its chunks follow.
struct Table {
  const MonoDomain* domain;
  int32_t chunk_count;
  int32_t valid_count;
};

// A GPtrArray.
struct Vtables {
  MonoVTable** data;
  uint32_t size;
};

// Zero if it cannot be read.
template <class Value>
Value checked_field(const void* object, size_t offset) {
  Value value{};
  return runtimes::try_read(reinterpret_cast<uint64_t>(object) + offset, &value, sizeof(Value)) ? value
                                                                                                : Value{};
}

std::mutex& readers_mutex() {
  static std::mutex& mutex = *new std::mutex;  // Mono's threads outlive exit handlers.
  return mutex;
}

// Runs with the domain's lock held.
void for_each_entry(MonoDomain* domain, size_t table_offset, const std::function<void(TableEntry&)>& visit) {
  const DomainLock lock(domain);
  const auto* table = checked_field<const Table*>(domain, table_offset);
  if (table == nullptr) return;
  for (const TableChunk* chunk :
       std::span(reinterpret_cast<TableChunk* const*>(table + 1), table->chunk_count)) {
    for (TableEntry* entry : std::span(chunk->entries).first(chunk->size)) {
      if (entry->owner != nullptr) visit(*entry);
    }
  }
}

void add_loaded_methods(const TableEntry& image, std::vector<const uint8_t*>& starts) {
  const auto* module = checked_field<const void*>(image.owner, kImageAotModule);
  if (checked_field<const uint8_t*>(module, kModuleCodeStart) != image.start) {
    jitscope_warn(
        "methods that were loaded from AOT images before the attach have no names in this build of Mono");
    return;
  }
  const auto* bits = checked_field<const uint32_t*>(module, kModuleLoadedBits);
  const auto* methods = checked_field<const uint8_t* const*>(module, kModuleMethods);
  const auto count = checked_field<uint32_t>(module, domain_version->module_method_count);
  if (bits == nullptr || count == 0 ||
      checked_field<const uint8_t*>(methods, (count - 1) * sizeof *methods) == nullptr)
    return;
  for (uint32_t i = 0; i < count; ++i) {
    const bool is_loaded = (bits[i / 32] >> i % 32 & 1) != 0;
    if (is_loaded && methods[i] >= image.start && methods[i] < image.start + image.size)
      starts.push_back(methods[i]);
  }
}

std::vector<MonoVTable*> vtables_of(MonoDomain* domain) {
  const DomainLock lock(domain);
  const auto all = checked_field<Vtables>(checked_field<const void*>(domain, kDomainVtables), 0);
  if (all.size == 0 || checked_field<MonoDomain*>(checked_field<void*>(all.data, 0), kVtableDomain) != domain)
    return {};
  return {all.data, all.data + all.size};
}

}  // namespace

bool can_read_domains(std::string_view version) {
  const auto* known = std::ranges::find_if(
      kDomainVersions, [&](const DomainVersion& each) { return version.starts_with(each.prefix); });
  if (known == kDomainVersions.end()) return false;
  domain_version = known;
  MonoDomain* root = mono_get_root_domain();
  if (checked_field<pthread_mutex_t>(root, 0).__data.__kind != PTHREAD_MUTEX_RECURSIVE) return false;
  const DomainLock lock(root);
  return checked_field<Table>(checked_field<const void*>(root, kDomainCode), 0).domain == root;
}

void for_each_domain(const std::function<void(MonoDomain*)>& visit) {
  std::unique_lock lock(readers_mutex(), std::defer_lock);
  lock_in_safe_region(lock);
  std::vector<MonoDomain*> domains;
  constexpr size_t kMostDomains = 1 << 16;  // Their ids have 16 bits.
  domains.reserve(kMostDomains);
  mono_domain_foreach(
      [](MonoDomain* domain, void* found) {
        if (mono_domain_is_unloading(domain) == 0)
          static_cast<std::vector<MonoDomain*>*>(found)->push_back(domain);
      },
      &domains);
  for (MonoDomain* domain : domains) visit(domain);
}

void wait_for_domain_readers() {
  std::unique_lock lock(readers_mutex(), std::defer_lock);
  lock_in_safe_region(lock);
}

DomainLock::DomainLock(MonoDomain* domain) : mutex_(reinterpret_cast<pthread_mutex_t*>(domain)) {
  const SafeRegion region;
  pthread_mutex_lock(mutex_);
}

std::vector<ListedCode> compiled_code_of(MonoDomain* domain) {
  std::vector<ListedCode> found;
  for_each_entry(domain, kDomainCode, [&](TableEntry& entry) {
    if ((entry.flags & (TableEntry::kFromAot | TableEntry::kInterpreted)) != 0) return;
    found.push_back(
        {(entry.flags & TableEntry::kTrampoline) != 0 ? nullptr : static_cast<MonoMethod*>(entry.owner),
         {entry.start, entry.size},
         reinterpret_cast<MonoJitInfo*>(&entry)});
  });
  return found;
}

std::vector<const uint8_t*> loaded_aot_methods() {
  std::vector<TableEntry> images;
  for_each_entry(mono_get_root_domain(), kDomainAotImages,
                 [&](TableEntry& entry) { images.push_back(entry); });
  std::vector<const uint8_t*> starts;
  for (const TableEntry& image : images) add_loaded_methods(image, starts);
  return starts;
}

RootSources::Ranges existing_root_ranges() {
  // Mono gives its queues these addresses.
  RootSources::Ranges ranges = {{1, {1, MONO_ROOT_SOURCE_FINALIZER_QUEUE, nullptr}},
                                {2, {1, MONO_ROOT_SOURCE_FINALIZER_QUEUE, nullptr}},
                                {3, {1, MONO_ROOT_SOURCE_EPHEMERON, nullptr}},
                                {4, {1, MONO_ROOT_SOURCE_TOGGLEREF, nullptr}}};
  if (domain_version == nullptr || mono_vtable_get_static_field_data == nullptr) return ranges;
  for_each_domain([&](MonoDomain* domain) {
    for (MonoVTable* vtable : vtables_of(domain)) {
      if (const void* data = mono_vtable_get_static_field_data(vtable)) {
        const auto size = static_cast<uint64_t>(mono_class_data_size(mono_vtable_class(vtable)));
        ranges[reinterpret_cast<uint64_t>(data)] = {size, MONO_ROOT_SOURCE_STATIC, vtable};
      }
    }
  });
  return ranges;
}

}  // namespace jitscope::mono
