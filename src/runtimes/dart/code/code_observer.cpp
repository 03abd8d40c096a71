#include "dart/code/code_observer.h"

#include <array>
#include <climits>
#include <jitscope/jitscope.hpp>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <unordered_map>

#include "common/guard.h"
#include "common/mappings.h"
#include "dart/calls/calls.h"
#include "dart/code/code_lines.h"
#include "dart/code/observed_name.h"
#include "dart/engine/function_reader.h"
#include "dart/engine/isolates.h"

namespace jitscope::dart {
namespace {

constexpr std::string_view kOptimized = "optimized";

struct Place {
  const std::string* file = nullptr;
  uint32_t line = 0;
  uint32_t column = 0;

  bool operator==(const Place&) const = default;
};

struct Region {
  uint64_t start = 0;
  bool is_snapshot = false;
  bool is_announced = false;  // As a whole.
};

// The VM calls its observers one at a time, but deoptimizes on any thread.
struct Observer {
  std::mutex mutex;
  std::map<uint64_t, Region> regions;  // By their end.
  std::set<std::string, std::less<>> files;
  std::unordered_map<size_t, Place> optimized;  // By a hash of the name. Empty for a name that several have.
};

thread_local bool is_listing = false;

Observer& observer() {
  static auto& instance = *new Observer;  // The VM's threads outlive exit handlers.
  return instance;
}

std::pair<const uint64_t, Region>& region_at(uint64_t address) {
  auto& regions = observer().regions;
  if (const auto known = regions.upper_bound(address);
      known != regions.end() && known->second.start <= address)
    return *known;
  for (const runtimes::Mapping& mapping : runtimes::read_mappings()) {
    if (address >= mapping.start && address < mapping.end)
      return *regions.insert_or_assign(mapping.end, Region{mapping.start, !mapping.path.empty()}).first;
  }
  return *regions.insert_or_assign(UINT64_MAX, Region()).first;  // There is no /proc.
}

void note_optimized(const jitscope_function& function) {
  const std::string_view file(function.file.data, function.file.size);
  auto known = observer().files.find(file);
  if (known == observer().files.end()) known = observer().files.emplace(file).first;
  const Place place{&*known, function.line, function.column};
  const auto entry =
      observer()
          .optimized
          .try_emplace(std::hash<std::string_view>()({function.name.data, function.name.size}), place)
          .first;
  if (entry->second != place) entry->second = {};
}

void announce(const jitscope_code& code, bool is_existing) {
  if (is_existing) jitscope_existing_code_begin();
  jitscope_code_added(&code);
  if (is_existing) jitscope_existing_code_end();
}

void add_code(std::string_view observed, uint64_t start, uint64_t size) {
  const std::lock_guard lock(observer().mutex);
  auto& [region_end, region] = region_at(start);
  jitscope_code code{.struct_size = sizeof code, .start = start, .size = size};

  // The SDK's own code is no part of the program, and has tens of thousands of functions.
  if (const char* sdk_part = sdk_part_of_thread()) {
    if (region.is_announced) return;
    region.is_announced = region.is_snapshot;
    if (region.is_snapshot)
      code = {.struct_size = sizeof code, .start = region.start, .size = region_end - region.start};
    code.kind = JITSCOPE_CODE_UNKNOWN;
    code.function.name = text(sdk_part);
    return announce(code, true);
  }

  const auto read = read_observed_function();
  std::string name;
  std::array<char, PATH_MAX> path;
  std::optional<CodeLines> lines;
  if (read ? read->name.empty() : looks_like_stub(observed)) {
    name = stub_name(observed);
    code.kind = JITSCOPE_CODE_STUB;
    code.tier = text("stub");
    code.function.name = text(name);
    if (!region.is_snapshot)
      hook_stub(name.substr(name.rfind(' ') + 1), {reinterpret_cast<uint8_t*>(start), size});
  } else if (!read) {
    name = guess_function_name(observed);
    code.tier = text("jit");
    code.function.name = text(name);
  } else {
    code.tier = text(read->is_optimized ? kOptimized : "unoptimized");
    code.function = describe(*read, path);
    // It gets no frame, since its target would be on the stack twice.
    if (lines.emplace(*read).is_glue()) {
      code.kind = JITSCOPE_CODE_DISPATCH;
    } else {
      lines->add_to(code);
    }
    if (region.is_snapshot) note_snapshot_code();
    code.user_data = reinterpret_cast<void*>(uintptr_t{traced_id(*read)});
    if (read->is_optimized) note_optimized(code.function);
  }
  announce(code, region.is_snapshot || is_listing);
}

void on_new_code(CodeObserver* observer, const char* name, uintptr_t start, uintptr_t size) {
  observe_code(name, start, size);
  if (auto* next = static_cast<CodeObserver*>(observer->data)) next->on_new_code(next, name, start, size);
}

}  // namespace

void observe_code(const char* name, uintptr_t start, uintptr_t size) {
  if (size > 0 && jitscope_is_recording() != 0) runtimes::guard([&] { add_code(name, start, size); });
}

void observe_existing_code(void (*list)()) {
  {
    const std::lock_guard lock(observer().mutex);
    observer().regions.clear();
  }
  is_listing = true;
  list();
  is_listing = false;
}

CodeObserver* chain_code_observer(CodeObserver* next) { return new CodeObserver{next, on_new_code}; }

void report_deopt(std::string_view function, std::string_view reason) {
  function = without_mixin_application(function);
  const std::lock_guard lock(observer().mutex);
  const auto known = observer().optimized.find(std::hash<std::string_view>()(function));
  const Place place = known != observer().optimized.end() ? known->second : Place();
  const jitscope_deopt deopt{
      .struct_size = sizeof deopt,
      .kind = reason == "AtCall" ? JITSCOPE_DEOPT_LAZY : JITSCOPE_DEOPT_EAGER,
      .reason = text(reason),
      .function = {text(function), text(place.file != nullptr ? *place.file : std::string_view()), place.line,
                   place.column},
      .tier = text(kOptimized)};
  jitscope_code_deoptimized(&deopt);
}

}  // namespace jitscope::dart
