#pragma once

// Declares this copy's implementation of each function of the C API. exports.cpp exports them with the prefix
// jitscope_, and forwards the calls if another copy of the library is the primary.

#include <jitscope/jitscope.h>

#include <cerrno>
#include <exception>
#include <optional>
#include <string_view>

#include "capture/session/host_values.h"

#if JITSCOPE_ENTRY_SITE_SIZE == 8
#define JITSCOPE_SITE_AS_WORD(X) X(uint64_t, entry_site, (int on), (on))
#else
#define JITSCOPE_SITE_AS_WORD(X)
#endif

// X(result, name, parameters, arguments).
// clang-format off
#define JITSCOPE_FUNCTIONS(X)                                                                                \
  X(const char*, status_text, (jitscope_status status), (status))                                            \
  X(jitscope_status, attach, (const char* runtime, const char* version), (runtime, version))                 \
  X(void, serve_attach, (int socket), (socket))                                                              \
  X(int, is_recording, (), ())                                                                               \
  X(jitscope_status, name_thread, (const char* name), (name))                                                \
  X(jitscope_status, warn, (const char* message), (message))                                                 \
  X(jitscope_status, warn_unrecorded, (const char* message, uint32_t kinds), (message, kinds))               \
  X(jitscope_status, classify_symbols, (const char* prefix, jitscope_activity activity), (prefix, activity)) \
  X(jitscope_status, explain_symbols, (const char* prefix, const char* advice), (prefix, advice))            \
  X(jitscope_status, code_added, (const jitscope_code* code), (code))                                        \
  X(jitscope_status, code_moved, (uint64_t from, uint64_t to, uint64_t size), (from, to, size))              \
  X(jitscope_status, code_removed, (uint64_t start, uint64_t size), (start, size))                           \
  X(jitscope_status, existing_code_begin, (), ())                                                            \
  X(jitscope_status, existing_code_end, (), ())                                                              \
  X(jitscope_status, keep_code, (int keep), (keep))                                                          \
  X(jitscope_status, source_map, (jitscope_text file, jitscope_text url), (file, url))                       \
  X(jitscope_status, code_deoptimized, (const jitscope_deopt* deopt), (deopt))                               \
  X(jitscope_status, subscribe, (jitscope_code_callback callback, void* context, int replay),                \
    (callback, context, replay))                                                                             \
  X(jitscope_status, unsubscribe, (jitscope_code_callback callback, void* context), (callback, context))     \
  X(jitscope_status, chunk_created, (uint64_t start, uint64_t size), (start, size))                          \
  X(jitscope_status, chunk_destroyed, (uint64_t start), (start))                                             \
  X(jitscope_status, buffer_added, (const jitscope_code* code), (code))                                      \
  X(jitscope_status, lookup, (uint64_t address, jitscope_buffer* buffer), (address, buffer))                 \
  X(jitscope_status, lookup_chunk, (uint64_t address, uint64_t* start, uint64_t* size),                      \
    (address, start, size))                                                                                  \
  X(jitscope_status, gc_begin, (const char* kind, const char* reason), (kind, reason))                       \
  X(jitscope_status, gc_end_as, (const char* kind, const char* reason), (kind, reason))                      \
  X(jitscope_status, gc_end, (const char* reason), (reason))                                                 \
  X(jitscope_status, mark, (const char* name, const char* detail), (name, detail))                           \
  X(jitscope_status, span_begin, (const char* name, const char* detail), (name, detail))                     \
  X(jitscope_status, span_end, (), ())                                                                       \
  X(jitscope_status, mark_at, (const char* name, const char* detail, uint64_t time), (name, detail, time))   \
  X(jitscope_status, span_at, (const char* name, const char* detail, uint64_t start, uint64_t end),          \
    (name, detail, start, end))                                                                              \
  JITSCOPE_SITE_AS_WORD(X)                                                                                   \
  X(jitscope_status, set_entry_site, (void* site, int on), (site, on))                                       \
  X(uint64_t, entry_stub, (), ())                                                                            \
  X(jitscope_status, set_entry_hook, (jitscope_entry_hook hook), (hook))                                     \
  X(int, wants_calls, (const jitscope_function* function), (function))                                       \
  X(uint64_t, return_address, (uint64_t value), (value))                                                     \
  X(jitscope_status, function_id, (const jitscope_function* function, uint32_t* id), (function, id))         \
  X(void, enter, (uint32_t id), (id))                                                                        \
  X(void, leave, (uint32_t id), (id))                                                                        \
  X(void, unwound, (), ())                                                                                   \
  X(jitscope_status, set_streams, (const jitscope_streams* streams), (streams))                              \
  X(jitscope_status, start, (jitscope_output output, const jitscope_options* options), (output, options))    \
  X(jitscope_status, pause, (), ())                                                                          \
  X(jitscope_status, resume, (), ())                                                                         \
  X(jitscope_status, stop, (jitscope_output output), (output))                                               \
  X(jitscope_status, get_state, (jitscope_output output, jitscope_output_state* state), (output, state))     \
  X(void, set_frame_hook, (jitscope_frame_hook hook), (hook))                                                \
  X(void, set_stack_hook, (jitscope_stack_hook hook), (hook))                                                \
  X(jitscope_status, binary_added, (const jitscope_binary* binary), (binary))                                \
  X(jitscope_status, record_allocations, (const jitscope_sampling* sampling), (sampling))                    \
  X(jitscope_status, get_sampling, (jitscope_sampling* sampling), (sampling))                                \
  X(jitscope_sampler*, sampler_create, (), ())                                                               \
  X(void, sampler_destroy, (jitscope_sampler* sampler), (sampler))                                           \
  X(double, sampler_expired, (jitscope_sampler* sampler, uint64_t size), (sampler, size))                    \
  X(jitscope_status, object_allocated, (const jitscope_allocation* allocation, uint64_t* id),                \
    (allocation, id))                                                                                        \
  X(jitscope_status, object_typed, (uint64_t id, const jitscope_object_type* type), (id, type))              \
  X(jitscope_status, objects_moved, (const jitscope_move* moves, size_t count), (moves, count))              \
  X(jitscope_status, objects_freed, (const uint64_t* ids, size_t count), (ids, count))                       \
  X(jitscope_status, objects_abandoned, (const uint64_t* ids, size_t count), (ids, count))                   \
  X(jitscope_status, heap_collected, (uint32_t heap, int is_full), (heap, is_full))                          \
  X(jitscope_status, heap_marking_started, (uint32_t heap), (heap))                                          \
  X(jitscope_status, watch_allocations,                                                                      \
    (const jitscope_sampling* sampling, jitscope_object_callback callback, void* context),                   \
    (sampling, callback, context))                                                                           \
  X(int, wants_snapshot_at_exit, (), ())                                                                     \
  X(jitscope_status, set_snapshot_hook, (jitscope_snapshot_hook hook), (hook))                               \
  X(jitscope_status, snapshot_begin,                                                                         \
    (const jitscope_snapshot_options* options, jitscope_snapshot** snapshot), (options, snapshot))           \
  X(jitscope_status, snapshot_node, (jitscope_snapshot* snapshot, const jitscope_node* node),                \
    (snapshot, node))                                                                                        \
  X(jitscope_status, snapshot_edge, (jitscope_snapshot* snapshot, const jitscope_edge* edge),                \
    (snapshot, edge))                                                                                        \
  X(jitscope_status, snapshot_root,                                                                          \
    (jitscope_snapshot* snapshot, const char* kind, const jitscope_edge* edge), (snapshot, kind, edge))      \
  X(jitscope_status, snapshot_ephemeron, (jitscope_snapshot* snapshot, uint64_t key, uint64_t value),        \
    (snapshot, key, value))                                                                                  \
  X(jitscope_status, snapshot_bytes, (jitscope_snapshot* snapshot, const void* data, size_t size),           \
    (snapshot, data, size))                                                                                  \
  X(jitscope_status, snapshot_end, (jitscope_snapshot* snapshot, const char* failure), (snapshot, failure))  \
  X(jitscope_status, wants_heap_trace, (jitscope_trace_request* request), (request))                         \
  X(jitscope_status, heap_trace_begin, (uint64_t error_bound), (error_bound))                                \
  X(jitscope_status, heap_trace_end, (), ())                                                                 \
  X(jitscope_status, trace_born, (uint64_t object, uint64_t size, uint64_t id), (object, size, id))          \
  X(jitscope_status, trace_adopted, (uint64_t object), (object)) \
  X(jitscope_status, trace_regained, (uint64_t object), (object)) \
  X(jitscope_status, trace_store, (uint64_t object, uint64_t slot, uint64_t old_value, uint64_t new_value),  \
    (object, slot, old_value, new_value))                                                                    \
  X(jitscope_status, trace_copy,                                                                             \
    (uint64_t object, uint64_t first_slot, const uint64_t* old_values, const uint64_t* new_values,           \
     size_t count), (object, first_slot, old_values, new_values, count))                                     \
  X(jitscope_status, trace_root, (uint64_t old_value, uint64_t new_value), (old_value, new_value))           \
  X(jitscope_status, trace_held, (const uint64_t* objects, size_t count), (objects, count))                  \
  X(jitscope_status, trace_revived, (const uint64_t* objects, size_t count), (objects, count))               \
  X(jitscope_status, trace_ephemeron, (uint64_t table, uint64_t slot, uint64_t key, uint64_t value),         \
    (table, slot, key, value))                                                                               \
  X(jitscope_status, trace_weak_cleared, (uint64_t table, uint64_t slot), (table, slot))                     \
  X(jitscope_status, trace_collection_begin, (), ())                                                         \
  X(jitscope_status, trace_moved, (uint64_t from, uint64_t to), (from, to))                                  \
  X(jitscope_status, trace_freed, (const uint64_t* objects, size_t count), (objects, count))                 \
  X(jitscope_status, trace_collection_end, (), ())                                                           \
  X(jitscope_status, trace_marked, (const uint64_t* objects, size_t count), (objects, count))                \
  X(int, wants_runtime_calls, (const jitscope_function* function), (function))                               \
  X(jitscope_status, not_traced, (const jitscope_function* function, const char* reason),                    \
    (function, reason))                                                                                      \
  X(jitscope_status, loop_turn, (uint64_t start, uint64_t end), (start, end)) \
  X(int, wants_awaiters, (), ()) \
  X(int, wants_counts_only, (), ()) \
  X(uint32_t, call_counters, (uint64_t** counters), (counters)) \
  X(void, reenter, (uint32_t id), (id))
// clang-format on

namespace jitscope::api {

#define JITSCOPE_DECLARE(result, name, parameters, arguments) result name parameters;
JITSCOPE_FUNCTIONS(JITSCOPE_DECLARE)
#undef JITSCOPE_DECLARE

// Runs `body`, and turns an exception into a status, since none may leave the C API.
template <class Body>
jitscope_status guarded(Body body) {
  try {
    return body();
  } catch (const std::exception&) {
    errno = ENOMEM;
    return JITSCOPE_SYSTEM_ERROR;
  }
}

// Whether the calling thread is inside a subscriber or a stream's callback. A call that changes code or
// outputs would deadlock there.
bool is_in_callback();

// Returns a copy of a struct from the host, or nothing if the pointer is null or the struct is too small.
template <class T>
std::optional<T> read_struct(const T* given) {
  if (given == nullptr || given->struct_size < sizeof(T)) return std::nullopt;
  return *given;
}

using capture::convert;
using capture::view;

}  // namespace jitscope::api
