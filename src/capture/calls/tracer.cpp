// Compiled without vector registers, so that the stubs need not save them. Whatever is outside this file is
// called through outside().

#include "capture/calls/tracer.h"

#include <unwind.h>

#include <cerrno>
#include <csignal>

#include "capture/calls/function_table.h"
#include "capture/calls/thread_calls.h"
#include "capture/calls/thunks.h"
#include "capture/clock.h"

#define HOT __attribute__((always_inline)) inline
#define COLD __attribute__((noinline, cold))

namespace jitscope::capture {
namespace {

using Frame = ThreadCalls::Frame;
using Site = ThreadCalls::Site;
using SiteKey = ThreadCalls::SiteKey;

// The stack position at which the thread is inside this file, or 0.
SIGNAL_SAFE_THREAD_LOCAL uint64_t busy_at = 0;

template <class Body>
void outside(Body body) {
  void (*call)(Body*) = [](Body* target) {
    const int saved_errno = errno;
    (*target)();
    errno = saved_errno;
  };
  jitscope_keep_vectors(reinterpret_cast<void (*)()>(call), reinterpret_cast<uint64_t>(&body), 0);
}

// Either a signal handler has interrupted this file, or one has jumped out of it.
COLD bool is_interrupted(uint64_t sp) {
  stack_t alternate{};
  if (sp >= busy_at) outside([&] { sigaltstack(nullptr, &alternate); });
  return sp < busy_at || (alternate.ss_flags & SS_ONSTACK) != 0;
}

COLD ThreadCalls* join(bool may_start) {
  outside([&] { may_start ? ThreadCalls::join_current_trace() : ThreadCalls::leave_trace(); });
  return ThreadCalls::own;
}

COLD Ticks read_system_clock() {
  Ticks ticks = 0;
  outside([&] { ticks = now(); });
  return ticks;
}

COLD void emit_event(const ThreadCalls& thread, Ticks raw, const Frame& frame, uint32_t function) {
  outside([&] { thread.emit_event(raw, frame, function); });
}

// One moment of one thread, at which calls start and end.
class Event {
 public:
  HOT explicit Event(ThreadCalls& thread)
      : thread_(thread), raw_(thread.cycle_counter ? __builtin_ia32_rdtsc() : read_system_clock()) {
    const PausableClock::Reading reading = thread.table->clock.read(raw_);
    time_ = thread.last_time = std::max(reading.time, thread.last_time);
    counts_ = reading.running;
  }

  HOT Frame& top() const { return *thread_.top; }

  // Returns false if the call has no frame, and so must not be diverted.
  HOT bool push(const Site& site, uint64_t slot) const {
    CallRow& row = *site.row;
    add_alone(row.calls, counts_ ? 1 : 0);
    const bool lacks_thunk = site.thunk == 0 && site.key.return_address != 0;
    if (lacks_thunk || thread_.top == &thread_.frames.back()) [[unlikely]] {
      count(thread_.table->untimed);
      return false;
    }
    top().row->self.stop(time_);
    row.self.start(time_);
    if (row.open++ == 0) row.total.start(time_);
    if (row.function->open++ == 0) row.function->total.start(time_);
    Frame* frame = thread_.top + 1;
    *frame = {slot, site.thunk, &row, thread_.timeline && counts_};
    std::atomic_signal_fence(std::memory_order_seq_cst);  // A signal handler may jump out at any point.
    thread_.top = frame;
    if (frame->on_timeline) [[unlikely]]
      emit_event(thread_, raw_, *frame, row.callee);
    return true;
  }

  HOT void pop() const {
    const Frame& frame = *thread_.top--;
    CallRow& row = *frame.row;
    row.self.stop(time_);
    top().row->self.start(time_);
    if (--row.open == 0) row.total.stop(time_);
    if (--row.function->open == 0) row.function->total.stop(time_);
    if (frame.on_timeline) [[unlikely]]
      emit_event(thread_, raw_, frame, format::kNoFunction);
  }

  // For a call whose exit never came.
  HOT void abandon() const {
    pop();
    thread_.unpushed = 0;
    count(thread_.table->unwound);
  }

  HOT void abandon_below(uint64_t sp) const {
    while (top().slot < sp) [[unlikely]] abandon();
  }

  HOT void count_unmatched() const { count(thread_.table->unmatched); }

  HOT const Site* find_site(uint64_t function, uint64_t return_address, uint64_t sp) const {
    const SiteKey key{function, return_address, top().row->callee,
                      Trace::generation.load(std::memory_order_acquire)};
    const size_t index = ThreadCalls::site_index(key);
    if (thread_.sites[index].key == key) [[likely]]
      return &thread_.sites[index];
    if (thread_.sites[index ^ 1].key == key) return &thread_.sites[index ^ 1];
    return resolve(*this, key, sp);
  }

 private:
  HOT void count(std::atomic<uint64_t>& counter) const {
    if (counts_) ++counter;
  }

  // A caller that a longjmp has left makes a key that is not cached, so only here is the stack checked.
  COLD static const Site* resolve(Event event, SiteKey key, uint64_t sp) {
    ThreadCalls& thread = event.thread_;
    Frame* live = thread.top;
    if (!is_thunk(key.return_address)) outside([&] { live = thread.innermost_live_frame(sp); });
    while (thread.top != live) event.abandon();
    key.caller = live->row->callee;
    const Site* site = nullptr;
    outside([&] { site = thread.resolve(key); });
    return site;
  }

  ThreadCalls& thread_;
  Ticks raw_;
  Ticks time_;
  bool counts_;
};

enum class Edge { entry, exit };

// Runs body(thread) unless the thread is not tracing, or is in the middle of this already.
template <Edge kEdge, class Body>
HOT void with_thread(uint64_t sp, Body body) {
  if (busy_at != 0 && is_interrupted(sp)) [[unlikely]] {
    if (kEdge == Edge::entry) outside([] { Trace::count_lost_call(); });
    return;
  }
  busy_at = sp;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  ThreadCalls* thread = ThreadCalls::own;
  if (thread == nullptr || thread->trace != Trace::current()) [[unlikely]] {
    if (thread != nullptr || kEdge == Edge::entry) thread = join(kEdge == Edge::entry);
    if (thread == nullptr && kEdge == Edge::entry) outside([] { Trace::count_lost_call(); });
  }
  if (thread != nullptr) [[likely]]
    body(*thread);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  busy_at = 0;
}

// The function has jumped to `function` with its return address still diverted. It ends here, so that a loop
// of tail calls needs no more frames than it does on the real stack.
__attribute__((noinline)) void on_tail_call(Event event, uint64_t function, uint64_t thunk, uint64_t slot) {
  while (event.top().slot < slot && event.top().thunk != thunk) event.abandon();
  const Site* site = event.find_site(function, thunk, slot);
  if (site == nullptr || site->row == nullptr) return;
  if (event.top().thunk == thunk) event.pop();
  event.abandon_below(slot + 1);
  event.push(*site, slot);
}

uint64_t stack_pointer() { return reinterpret_cast<uint64_t>(__builtin_frame_address(0)); }

}  // namespace

void trace_entry(uint64_t function, uint64_t* slot) {
  const auto sp = reinterpret_cast<uint64_t>(slot);
  with_thread<Edge::entry>(
      sp, [&](ThreadCalls & thread) __attribute__((always_inline)) {
        const Event event(thread);
        const uint64_t return_address = *slot;
        if (is_thunk(return_address)) return on_tail_call(event, function, return_address, sp);
        event.abandon_below(sp + 1);
        // The outermost frame of a fiber may have no return address; it cannot be told from jitscope_enter.
        const Site* site = event.find_site(function, std::max<uint64_t>(return_address, 1), sp);
        if (site != nullptr && site->row != nullptr && event.push(*site, sp)) *slot = site->thunk;
      });
}

void trace_enter(uint32_t id) {
  const uint64_t sp = stack_pointer();
  with_thread<Edge::entry>(
      sp, [&](ThreadCalls & thread) __attribute__((always_inline)) {
        const Event event(thread);
        event.abandon_below(sp);
        const Site* site = event.find_site(id, 0, sp);
        if (site == nullptr || site->row == nullptr) return;
        const Frame& caller = event.top();
        if (!event.push(*site, caller.slot - (caller.thunk != 0 ? 1 : 0))) ++thread.unpushed;
      });
}

void trace_leave(uint32_t id) {
  const uint64_t sp = stack_pointer();
  with_thread<Edge::exit>(
      sp, [&](ThreadCalls & thread) __attribute__((always_inline)) {
        const auto is_it = [&](const Frame& frame) { return frame.thunk == 0 && frame.row->callee == id; };
        const bool is_plain = is_it(*thread.top) && thread.unpushed == 0 && id != format::kNoFunction;
        if (!is_plain && !is_function_traced(id)) return;
        if (thread.unpushed > 0) {
          --thread.unpushed;
          return;
        }
        const Event event(thread);
        event.abandon_below(sp);
        const Frame* frame = thread.top;
        while (frame != thread.frames.data() && frame->thunk == 0 && !is_it(*frame)) --frame;
        if (!is_it(*frame)) return event.count_unmatched();
        while (thread.top != frame) event.abandon();
        event.pop();
      });
}

void trace_unwound() {
  const uint64_t sp = stack_pointer();
  with_thread<Edge::exit>(sp, [&](ThreadCalls& thread) {
    const Event event(thread);
    event.abandon_below(sp);
    for (const Frame* live = thread.innermost_live_frame(sp); thread.top != live;) event.abandon();
  });
}

void trace_thread_exit(void* /*unused*/) {
  busy_at = 0;  // A signal handler may have ended the thread in the middle of this file.
  with_thread<Edge::exit>(stack_pointer(), [](ThreadCalls& thread) {
    for (const Event event(thread); thread.top != thread.frames.data();) event.abandon();
    ThreadCalls::leave_trace();
  });
}

}  // namespace jitscope::capture

using namespace jitscope::capture;

void jitscope_on_exit(uint64_t thunk, uint64_t sp) {
  with_thread<Edge::exit>(
      sp, [&](ThreadCalls & thread) __attribute__((always_inline)) {
        const Event event(thread);
        // Of the frames that are now off the stack, the outermost is the one that returned. Its slot is not
        // just below `sp` if it popped its own arguments.
        while (event.top().slot < sp && thread.top[-1].slot < sp) [[unlikely]] event.abandon();
        if (event.top().slot < sp && event.top().thunk == thunk) [[likely]]
          return event.pop();
        event.abandon_below(sp);
        event.count_unmatched();
      });
}

// An exception is leaving a diverted function, which is the innermost that has a frame.
int jitscope_on_unwind(int /*version*/, int actions) {
  if ((actions & _UA_CLEANUP_PHASE) == 0) return _URC_CONTINUE_UNWIND;
  const uint64_t sp = stack_pointer();
  with_thread<Edge::exit>(sp, [&](ThreadCalls& thread) {
    const Event event(thread);
    event.abandon_below(sp);
    while (event.top().thunk == 0 && event.top().slot != UINT64_MAX) event.abandon();
    if (event.top().thunk != 0) event.pop();
  });
  return _URC_CONTINUE_UNWIND;
}
