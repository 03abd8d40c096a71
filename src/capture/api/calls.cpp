// The entry hook and call tracing.

#include "capture/api/api.h"
#include "capture/calls/counter.h"
#include "capture/calls/entry_hook.h"
#include "capture/calls/function_table.h"
#include "capture/calls/thread_counts.h"
#include "capture/calls/thunks.h"
#include "capture/calls/trace.h"
#include "capture/calls/tracer.h"
#include "capture/output/stream.h"

namespace jitscope::api {

using capture::CallFilter;
using capture::ThreadCounts;
using capture::Trace;

namespace {

bool is_timing() { return Trace::current() != nullptr && !ThreadCounts::is_on(); }

int wants(const jitscope_function* function, CallFilter::Owner owner) {
  if (Trace::current() == nullptr) return 0;
  const auto decide = [&] {
    return capture::is_selected(convert(*function), owner) ? JITSCOPE_OK : JITSCOPE_NOT_FOUND;
  };
  return function == nullptr || guarded(decide) != JITSCOPE_NOT_FOUND ? 1 : 0;
}

}  // namespace

#if JITSCOPE_ENTRY_SITE_SIZE == 8
uint64_t entry_site(int on) {
  uint64_t site = 0;
  set_entry_site(&site, on);
  return site;
}
#endif

jitscope_status set_entry_site(void* site, int on) {
  if (site == nullptr || reinterpret_cast<uint64_t>(site) % sizeof(uint64_t) != 0)
    return JITSCOPE_INVALID_ARGUMENT;
  capture::has_entry_sites.store(true, std::memory_order_relaxed);
  capture::write_entry_site(site, on != 0);
  return JITSCOPE_OK;
}

uint64_t entry_stub() {
  capture::has_entry_sites.store(true, std::memory_order_relaxed);
  return reinterpret_cast<uint64_t>(jitscope_entry_stub_target);
}

jitscope_status set_entry_hook(jitscope_entry_hook hook) {
  return capture::set_host_hook(hook) ? JITSCOPE_OK : JITSCOPE_BUSY;
}

int wants_calls(const jitscope_function* function) { return wants(function, CallFilter::Owner::program); }

int wants_runtime_calls(const jitscope_function* function) {
  return wants(function, CallFilter::Owner::runtime);
}

int wants_counts_only() { return ThreadCounts::is_on() ? 1 : 0; }

uint32_t call_counters(uint64_t** counters) {
  if (counters == nullptr) return 0;
  const std::span<ThreadCounts::Counter> piece = ThreadCounts::in_one_piece();
  *counters = reinterpret_cast<uint64_t*>(piece.data());
  return static_cast<uint32_t>(piece.size());
}

uint64_t return_address(uint64_t value) { return capture::through_thunk(value); }

jitscope_status function_id(const jitscope_function* function, uint32_t* id) {
  if (function == nullptr || id == nullptr) return JITSCOPE_INVALID_ARGUMENT;
  if (capture::is_in_stream_callback()) return JITSCOPE_BUSY;
  return guarded([&] {
    *id = capture::function_id(convert(*function));
    return JITSCOPE_OK;
  });
}

void enter(uint32_t id) {
  if (ThreadCounts::is_on()) return capture::count_call(id);
  if (Trace::current() != nullptr) capture::trace_enter(id);
}

void reenter(uint32_t id) {
  if (is_timing()) capture::trace_reenter(id);
}

void leave(uint32_t id) {
  if (is_timing()) capture::trace_leave(id);
}

void unwound() {
  if (is_timing()) capture::trace_unwound();
}

}  // namespace jitscope::api
