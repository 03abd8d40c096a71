#include "capture/calls/tracing.h"

#include "base/error.h"
#include "capture/calls/counter.h"
#include "capture/calls/entry_hook.h"
#include "capture/calls/event_cost.h"
#include "capture/calls/function_table.h"
#include "capture/calls/thread_calls.h"
#include "capture/calls/thread_counts.h"
#include "capture/calls/thunks.h"
#include "capture/calls/tracer.h"

namespace jitscope::capture {
namespace {

// Listens while a trace runs.
class FunctionNumberer final : public CodeListener {
 public:
  bool on_added(const AddedCode& code) override {
    code.kept->function_id = function_id(code.record.function, has_entry_sites);
    if (Trace::met_unknown_code.exchange(false) || code.evicted) ++Trace::generation;
    return true;
  }
  bool on_moved(const format::CodeMoved& /*move*/, const KeptCode* /*code*/) override { return true; }
  bool on_removed(const format::CodeRemoved& /*range*/) override { return true; }
};

// Listens for good, since diverted returns can stay on a stack long after a trace.
class ThunkKeeper final : public CodeListener {
 public:
  bool on_added(const AddedCode& /*code*/) override { return true; }

  bool on_moved(const format::CodeMoved& move, const KeptCode* /*code*/) override {
    move_thunks(move.from, move.to, move.size);
    ++Trace::generation;
    return true;
  }

  bool on_removed(const format::CodeRemoved& range) override {
    release_thunks(range.start, range.size);
    ++Trace::generation;
    return true;
  }

  bool is_listening = false;
};

constinit FunctionNumberer function_numberer;
constinit ThunkKeeper thunk_keeper;

}  // namespace

void start_tracing(CodeEvents& events, Emitter& emitter, std::string_view globs, const Descriptor& memory) {
  if (!thunk_keeper.is_listening) events.add_listener(thunk_keeper, {.survives_fork = true});
  thunk_keeper.is_listening = true;
  ThreadCalls::at_thread_exit(trace_thread_exit);
  select_functions(CallFilter(globs));
  events.add_listener(function_numberer, {.replay = true, .keeps_code = true});
  ++Trace::generation;  // So that no key is all zeros, as an empty cache is.

  detect_vectors();
  const std::span<char> table = emitter.channel().map_call_table(memory);
  if (table.empty() || !Trace::begin(table)) {
    emitter.warn("calls are not traced: " + errno_text());
    return stop_tracing(events);
  }
  CallTable& calls = Trace::current()->table();
  if (calls.is_counts_only != 0) {
    ThreadCounts::begin();
  } else {
    calls.event_cost = measure_event_cost(*Trace::current());
  }
  if (!claim_entry_stub(ThreadCounts::is_on() ? count_entry : trace_entry)) {
    emitter.warn("calls of generated code are not traced: the program has set an entry hook of its own");
  }
}

void stop_tracing(CodeEvents& events) {
  release_entry_stub(trace_entry);
  release_entry_stub(count_entry);
  ThreadCounts::end();
  Trace::end();
  events.remove_listener(function_numberer);
  deselect_functions();
}

void stop_tracing_after_fork() {
  release_entry_stub(trace_entry);
  release_entry_stub(count_entry);
  ThreadCounts::end();
  Trace::forget_after_fork();
  ThreadCalls::own = nullptr;  // Its rows are the parent's.
}

}  // namespace jitscope::capture
