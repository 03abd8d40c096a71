// Heap tracing, from which `lifetimes` works out when each object died.

#include "capture/allocations/heap_trace.h"

#include <cstdlib>

#include "capture/api/api.h"
#include "capture/api/process.h"
#include "capture/transport/protocol.h"

namespace jitscope::api {
namespace {

using namespace capture;
using format::TraceKind;

bool is_on() { return is_tracing_heap.load(std::memory_order_relaxed); }

jitscope_status add(TraceKind kind, uint64_t a = 0, uint64_t b = 0, uint64_t c = 0, uint64_t d = 0) {
  return is_on() ? add_to_heap_trace({kind, {a, b, c, d}}) : JITSCOPE_NOT_RECORDING;
}

jitscope_status add_each(TraceKind kind, const uint64_t* objects, size_t count) {
  if (objects == nullptr && count > 0) return JITSCOPE_INVALID_ARGUMENT;
  jitscope_status status = is_on() ? JITSCOPE_OK : JITSCOPE_NOT_RECORDING;
  for (size_t i = 0; i < count && status == JITSCOPE_OK; ++i) {
    if (objects[i] != 0) status = add(kind, objects[i]);
  }
  return status;
}

}  // namespace

jitscope_status wants_heap_trace(jitscope_trace_request* request) {
  if (request != nullptr && request->struct_size < sizeof *request) return JITSCOPE_INVALID_ARGUMENT;
  const SessionSettings* settings = recorders_settings();
  const TraceOptions options = settings != nullptr ? settings->trace : TraceOptions();
  if (options.every == 0) return JITSCOPE_NOT_RECORDING;
  if (request != nullptr) *request = {request->struct_size, options.every, options.verify ? 1 : 0};
  return JITSCOPE_OK;
}

jitscope_status heap_trace_begin(uint64_t error_bound) {
  return is_in_callback() ? JITSCOPE_BUSY : begin_heap_trace(error_bound);
}

jitscope_status heap_trace_end() {
  return is_in_callback() ? JITSCOPE_BUSY : end_heap_trace(WaitPolicy::endless);
}

jitscope_status trace_born(uint64_t object, uint64_t size, uint64_t id) {
  return object != 0 ? add(TraceKind::born, object, size, id) : JITSCOPE_INVALID_ARGUMENT;
}

jitscope_status trace_adopted(uint64_t object) {
  return object != 0 ? add(TraceKind::adopted, object) : JITSCOPE_INVALID_ARGUMENT;
}

jitscope_status trace_regained(uint64_t object) {
  return object != 0 ? add(TraceKind::revived, object, 1) : JITSCOPE_INVALID_ARGUMENT;
}

jitscope_status trace_store(uint64_t object, uint64_t slot, uint64_t old_value, uint64_t new_value) {
  return add(TraceKind::store, object, slot, old_value, new_value);
}

jitscope_status trace_copy(uint64_t object, uint64_t first_slot, const uint64_t* old_values,
                           const uint64_t* new_values, size_t count) {
  jitscope_status status = is_on() ? JITSCOPE_OK : JITSCOPE_NOT_RECORDING;
  for (size_t i = 0; i < count && status == JITSCOPE_OK; ++i) {
    const uint64_t old_value = old_values != nullptr ? old_values[i] : 0;
    const uint64_t new_value = new_values != nullptr ? new_values[i] : 0;
    if (old_value != new_value) status = add(TraceKind::store, object, first_slot + i, old_value, new_value);
  }
  return status;
}

jitscope_status trace_root(uint64_t old_value, uint64_t new_value) {
  return add(TraceKind::root, old_value, new_value);
}

jitscope_status trace_held(const uint64_t* objects, size_t count) {
  return add_each(TraceKind::held, objects, count);
}

jitscope_status trace_revived(const uint64_t* objects, size_t count) {
  return add_each(TraceKind::revived, objects, count);
}

jitscope_status trace_ephemeron(uint64_t table, uint64_t slot, uint64_t key, uint64_t value) {
  return add(TraceKind::ephemeron, table, slot, key, value);
}

jitscope_status trace_weak_cleared(uint64_t table, uint64_t slot) {
  return add(TraceKind::weak_cleared, table, slot);
}

jitscope_status trace_collection_begin() { return add(TraceKind::collection_begin); }

jitscope_status trace_moved(uint64_t from, uint64_t to) {
  return to != 0 ? add(TraceKind::moved, from, to) : JITSCOPE_INVALID_ARGUMENT;
}

jitscope_status trace_freed(const uint64_t* objects, size_t count) {
  return add_each(TraceKind::freed, objects, count);
}

jitscope_status trace_collection_end() { return add(TraceKind::collection_end); }

jitscope_status trace_marked(const uint64_t* objects, size_t count) {
  const jitscope_status status = add_each(TraceKind::marked, objects, count);
  return status == JITSCOPE_OK ? add(TraceKind::mark_end) : status;
}

}  // namespace jitscope::api
