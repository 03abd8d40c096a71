#include "capture/calls/function_table.h"

#include <optional>
#include <unordered_map>

#include "base/immortal.h"
#include "capture/calls/glob_watch.h"
#include "capture/session/active_emitter.h"

namespace jitscope::capture {
namespace {

struct Table {
  std::mutex mutex;
  std::optional<std::unordered_map<std::string, uint32_t>> ids;  // By the encoded function.
  std::optional<CallFilter> filter;
  std::optional<GlobWatch> watch;  // Whenever there is a filter.
};

constinit Immortal<Table> table;

void report(const format::CallGlob& record) {
  if (const ActiveEmitter emitter; emitter) emitter->emit_waiting(record);
}

void select(uint32_t id, const format::Function& function) {
  const uint64_t bit = uint64_t{1} << (id % 64);
  if (!table->filter->includes(function.name, function.file)) {
    traced_functions[id / 64] &= ~bit;
    return;
  }
  if (const ActiveEmitter emitter; emitter) emitter->emit_waiting(format::CallFunction{id, function});
  traced_functions[id / 64] |= bit;
}

}  // namespace

uint32_t function_id(const format::Function& function, bool may_report_calls) {
  std::string key;
  format::encode(key, function);
  const std::lock_guard lock(table->mutex);
  if (table->filter && may_report_calls) table->watch->see(function.name, function.file);
  auto& ids = table->ids ? *table->ids : table->ids.emplace();
  if (const auto known = ids.find(key); known != ids.end()) return known->second;
  const auto id = static_cast<uint32_t>(format::kUnknownFunction + 1 + ids.size());
  if (id >= kProbeFunction) return format::kUnknownFunction;
  ids.emplace(std::move(key), id);
  if (table->filter) select(id, function);
  return id;
}

void select_functions(CallFilter filter) {
  const std::lock_guard lock(table->mutex);
  table->filter = std::move(filter);
  table->watch.emplace(table->filter->globs(), report);
  traced_functions[kProbeFunction / 64] |= uint64_t{1} << (kProbeFunction % 64);
  select(format::kUnknownFunction, {});
  if (!table->ids) return;
  for (const auto& [key, id] : *table->ids) {
    format::Function function;
    format::decode_record(key, function);
    table->watch->see(function.name, function.file);
    select(id, function);
  }
}

void deselect_functions() {
  const std::lock_guard lock(table->mutex);
  table->filter.reset();
}

bool is_selected(const format::Function& function, CallFilter::Owner owner) {
  const std::lock_guard lock(table->mutex);
  if (!table->filter) return false;
  table->watch->see(function.name, function.file);
  return table->filter->includes(function.name, function.file, owner);
}

void lock_function_table() { table->mutex.lock(); }

void unlock_function_table(bool is_child) {
  if (is_child) table->filter.reset();
  table->mutex.unlock();
}

}  // namespace jitscope::capture
