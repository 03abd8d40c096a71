// Compiled without vector registers, so that the stubs need not save them. Whatever is outside this file is
// called through outside().
//
// Each handler first tries the usual case, in code that calls nothing and so has no registers to save either.

#include "capture/calls/tracer.h"

#include <unwind.h>

#include <csignal>

#include "arch/instructions.h"
#include "arch/stack_frame.h"
#include "base/clock.h"
#include "capture/calls/function_table.h"
#include "capture/calls/outside.h"
#include "capture/calls/thread_calls.h"
#include "capture/calls/thunks.h"

#define INLINE __attribute__((always_inline)) inline
#define RARE(condition) (__builtin_expect((condition) ? 1 : 0, 0) != 0)
#define NOINLINE __attribute__((noinline))

namespace jitscope::capture {
namespace {

using Frame = ThreadCalls::Frame;
using Site = ThreadCalls::Site;
using SiteKey = ThreadCalls::SiteKey;

// The stack position at which the thread is inside this file, or 0.
SIGNAL_SAFE_THREAD_LOCAL uint64_t busy_at = 0;

INLINE void set_busy(uint64_t sp) {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  busy_at = sp;
  std::atomic_signal_fence(std::memory_order_seq_cst);
}

INLINE SiteKey key_for(const ThreadCalls& thread, uint64_t function, uint64_t return_address) {
  return {function, return_address, thread.top->function, Trace::generation.load(std::memory_order_acquire)};
}

// A frame of jitscope_enter counts as just inside the nearest diverted one.
INLINE uint64_t plain_slot(const Frame& caller) { return caller.slot - (caller.thunk != 0 ? 1 : 0); }

// One moment of one thread, at which calls start and end. The cost of tracing is taken off the time since the
// last, and so off all that is measured.
class CallTimestamp {
 public:
  INLINE CallTimestamp(ThreadCalls& thread, Ticks raw) : thread_(thread) {
    const PausableClock::Reading reading = thread.table->clock.read(raw);
    const Ticks elapsed = reading.time - std::exchange(thread.last_reading, reading.time);
    const auto net = static_cast<int64_t>(elapsed - thread.table->event_cost.load(std::memory_order_relaxed));
    time_ = thread.last_time += std::max<int64_t>(net, 0);
    thread.thread_row->extra.store(reading.time - time_, std::memory_order_relaxed);
    counts_ = reading.running;
  }

  INLINE void push(const Site& site, uint64_t slot, bool is_new = true, bool on_timeline = false) const {
    Frame* caller = thread_.top;
    CallRow& row = *site.row;
    add_single_writer(row.calls, counts_ && is_new ? 1 : 0);
    caller->row->self.stop(time_);
    row.self.start(time_);
    if (!RARE(row.open++ != 0)) row.total.start(time_);
    if (!RARE(row.function->open++ != 0)) row.function->total.start(time_);
    caller[1] = {slot, site.thunk, &row, time_, row.callee, on_timeline};
    std::atomic_signal_fence(std::memory_order_seq_cst);  // A signal handler may jump out at any point.
    thread_.top = caller + 1;
  }

  INLINE void pop() const {
    const Frame* frame = thread_.top--;
    CallRow& row = *frame->row;
    row.self.stop(time_);
    frame[-1].row->self.start(time_);
    if (!RARE(--row.open != 0)) row.total.stop(time_);
    if (!RARE(--row.function->open != 0)) row.function->total.stop(time_);
    if (!RARE(!counts_)) row.function->durations().add(time_ - frame->start);
  }

  bool counts() const { return counts_; }

 private:
  ThreadCalls& thread_;
  Ticks time_;
  bool counts_;
};

// Runs body(thread, ticks), which returns false if the case is not the usual one after all. The counter is
// slow, and is read first so that the other work can overlap it.
template <class Body>
INLINE bool try_quickly(uint64_t sp, Body body) {
  if (RARE(busy_at != 0)) return false;
  set_busy(sp);
  ThreadCalls* thread = ThreadCalls::own;
  const bool done = !RARE(thread == nullptr || thread->quick_trace != Trace::current()) &&
                    body(*thread, read_cycle_counter());
  set_busy(0);
  return done;
}

// A moment in any case, with the means to repair the shadow stack.
class Event {
 public:
  explicit Event(ThreadCalls& thread) : thread_(thread), raw_(read_clock(thread)), timestamp_(thread, raw_) {}

  Frame& top() const { return *thread_.top; }
  bool is_empty() const { return thread_.top == thread_.frames.data(); }

  // Returns false if the call gets no frame, and so must not be diverted.
  bool push(const Site& site, uint64_t slot, bool is_new = true) const {
    if ((site.thunk == 0 && site.key.return_address != 0) || thread_.top == &thread_.frames.back()) {
      add_single_writer(site.row->calls, timestamp_.counts() && is_new ? 1 : 0);
      if (is_new) count(thread_.table->untimed);
      return false;
    }
    timestamp_.push(site, slot, is_new, thread_.timeline && timestamp_.counts());
    if (top().on_timeline) add_to_timeline(top(), top().function);
    return true;
  }

  void pop() const {
    const Frame& frame = top();
    timestamp_.pop();
    if (frame.on_timeline) add_to_timeline(frame, format::kNoFunction);
  }

  // For a call whose exit never came.
  void abandon() const {
    pop();
    thread_.unpushed = 0;
    count(thread_.table->unwound);
  }

  void abandon_below(uint64_t sp) const {
    while (top().slot < sp) abandon();
  }

  void abandon_dead(uint64_t sp, ThreadCalls::Search search) const {
    const Frame* live = nullptr;
    outside([&] { live = thread_.innermost_live_frame(sp, search); });
    while (thread_.top != live) abandon();
  }

  void count_unmatched() const { count(thread_.table->unmatched); }

  // Null if the function is not traced.
  const Site* find_site(uint64_t function, uint64_t return_address, uint64_t sp) const {
    const Site* site = thread_.cached_site(key_for(thread_, function, return_address));
    if (site == nullptr) {
      // A caller that a longjmp has left makes a key that is not cached, so only here is the stack checked.
      if (!is_thunk(return_address)) abandon_dead(sp, ThreadCalls::Search::quick);
      outside([&] { site = thread_.resolve(key_for(thread_, function, return_address)); });
    }
    return site != nullptr && site->row != nullptr ? site : nullptr;
  }

 private:
  static Ticks read_clock(const ThreadCalls& thread) {
    if (thread.cycle_counter) return read_cycle_counter();
    Ticks ticks = 0;
    outside([&] { ticks = now(); });
    return ticks;
  }

  void add_to_timeline(const Frame& frame, uint32_t function) const {
    const auto depth = static_cast<uint32_t>(&frame - thread_.frames.data() - 1);
    if (thread_.timeline_writer.try_append(raw_, depth, function)) return;
    outside([&] { thread_.timeline_writer.append(*thread_.trace, raw_, depth, function); });
  }

  void count(std::atomic<uint64_t>& counter) const {
    if (timestamp_.counts()) ++counter;
  }

  ThreadCalls& thread_;
  Ticks raw_;
  CallTimestamp timestamp_;
};

// Either a signal handler has interrupted this file, or one has jumped out of it.
bool is_interrupted(uint64_t sp) {
  stack_t alternate{};
  if (sp >= busy_at) outside([&] { sigaltstack(nullptr, &alternate); });
  return sp < busy_at || (alternate.ss_flags & SS_ONSTACK) != 0;
}

enum class Edge { entry, exit };

// Runs body(thread, event) unless the thread is not tracing, or is in the middle of this already.
template <class Body>
void with_event(Edge edge, uint64_t sp, Body body) {
  ThreadCalls* thread = nullptr;
  if (busy_at == 0 || !is_interrupted(sp)) {
    set_busy(sp);
    thread = ThreadCalls::own;
    if (thread != nullptr ? thread->trace != Trace::current() : edge == Edge::entry) {
      outside([&] { edge == Edge::entry ? ThreadCalls::join_current_trace() : ThreadCalls::leave_trace(); });
      thread = ThreadCalls::own;
    }
    if (thread != nullptr) body(*thread, Event(*thread));
    set_busy(0);
  }
  if (thread == nullptr && edge == Edge::entry) outside([] { Trace::count_lost_call(); });
}

// The function has jumped to `function` with its return address still diverted. It ends here, so that a loop
// of tail calls needs no more frames than it does on the real stack.
void on_tail_call(const Event& event, uint64_t function, uint64_t thunk, uint64_t slot) {
  while (event.top().slot < slot && event.top().thunk != thunk) event.abandon();
  const Site* site = event.find_site(function, thunk, slot);
  if (site == nullptr) return;
  if (event.top().thunk == thunk) event.pop();
  event.abandon_below(slot + 1);
  event.push(*site, slot);
}

NOINLINE uint64_t on_any_entry(uint64_t function, uint64_t* slot) {
  const auto sp = reinterpret_cast<uint64_t>(slot);
  with_event(Edge::entry, sp, [&](ThreadCalls& /*thread*/, const Event& event) {
    if (is_thunk(*slot)) return on_tail_call(event, function, *slot, sp);
    event.abandon_below(sp + 1);
    // The outermost function of a fiber may have a return address of 0, which in a key means jitscope_enter.
    const Site* site = event.find_site(function, std::max<uint64_t>(*slot, 1), sp);
    if (site != nullptr && event.push(*site, sp)) *slot = site->thunk;
  });
  return 0;
}

NOINLINE void on_any_exit(uint64_t thunk, uint64_t sp) {
  with_event(Edge::exit, sp, [&](ThreadCalls& thread, const Event& event) {
    // Of the frames that are now off the stack, the outermost is the one that returned. Its slot is not just
    // below `sp` if it popped its own arguments.
    while (event.top().slot < sp && thread.top[-1].slot < sp) event.abandon();
    if (event.top().slot < sp && event.top().thunk == thunk) return event.pop();
    event.abandon_below(sp);
    event.count_unmatched();
  });
}

NOINLINE void on_any_enter(uint32_t id, uint64_t sp, bool is_new) {
  with_event(Edge::entry, sp, [&](ThreadCalls& thread, const Event& event) {
    event.abandon_below(sp);
    const Site* site = event.find_site(id, 0, sp);
    if (site != nullptr && !event.push(*site, plain_slot(event.top()), is_new)) ++thread.unpushed;
  });
}

NOINLINE void on_any_leave(uint32_t id, uint64_t sp) {
  if (!is_function_traced(id)) return;
  with_event(Edge::exit, sp, [&](ThreadCalls& thread, const Event& event) {
    if (thread.unpushed > 0) {
      --thread.unpushed;
      return;
    }
    event.abandon_below(sp);
    const Frame* frame = thread.top;
    while (frame != thread.frames.data() && frame->thunk == 0 && frame->function != id) --frame;
    if (frame->thunk != 0 || frame->function != id) return event.count_unmatched();
    while (thread.top != frame) event.abandon();
    event.pop();
  });
}

template <bool kIsNew>
INLINE void enter(uint32_t id) {
  const uint64_t sp = stack_pointer();
  const auto usual = [&](ThreadCalls& thread, Ticks ticks) {
    const Site* site = thread.cached_site(key_for(thread, id, 0));
    if (RARE(site == nullptr || thread.top->slot < sp || thread.top == &thread.frames.back())) return false;
    if (site->row != nullptr) CallTimestamp(thread, ticks).push(*site, plain_slot(*thread.top), kIsNew);
    return true;
  };
  if (!try_quickly(sp, usual)) on_any_enter(id, sp, kIsNew);
}

}  // namespace

uint64_t trace_entry(uint64_t function, uint64_t* slot) {
  uint64_t thunk = 0;
  const auto sp = reinterpret_cast<uint64_t>(slot);
  const auto usual = [&](ThreadCalls& thread, Ticks ticks) {
    const Site* site = thread.cached_site(key_for(thread, function, *slot));
    if (RARE(site == nullptr || thread.top->slot <= sp || thread.top == &thread.frames.back())) return false;
    if (RARE(site->thunk == 0 || site->thunk == *slot)) return site->row == nullptr;
    *slot = thunk = site->thunk;
    CallTimestamp(thread, ticks).push(*site, sp);
    return true;
  };
  return try_quickly(sp, usual) ? thunk : on_any_entry(function, slot);
}

void trace_enter(uint32_t id) { enter<true>(id); }

void trace_reenter(uint32_t id) { enter<false>(id); }

void trace_leave(uint32_t id) {
  const uint64_t sp = stack_pointer();
  const auto usual = [&](ThreadCalls& thread, Ticks ticks) {
    const Frame& top = *thread.top;
    if (RARE(top.function != id || id == format::kNoFunction || top.thunk != 0 || thread.unpushed != 0))
      return false;
    CallTimestamp(thread, ticks).pop();
    return true;
  };
  if (!try_quickly(sp, usual)) on_any_leave(id, sp);
}

void trace_unwound() {
  const uint64_t sp = stack_pointer();
  with_event(Edge::exit, sp, [&](ThreadCalls& /*thread*/, const Event& event) {
    event.abandon_below(sp);
    event.abandon_dead(sp, ThreadCalls::Search::whole_stack);
  });
}

void trace_thread_exit(void* /*unused*/) {
  set_busy(0);  // A signal handler may have ended the thread in the middle of this file.
  with_event(Edge::exit, stack_pointer(), [](ThreadCalls& /*thread*/, const Event& event) {
    while (!event.is_empty()) event.abandon();
    ThreadCalls::leave_trace();
  });
}

}  // namespace jitscope::capture

using namespace jitscope;
using namespace jitscope::capture;

void jitscope_on_exit(uint64_t thunk, uint64_t sp) {
  const auto usual = [&](ThreadCalls& thread, Ticks ticks) {
    if (RARE(thread.top->slot != sp - kReturnSlotToCallerSp || thread.top->thunk != thunk)) return false;
    CallTimestamp(thread, ticks).pop();
    return true;
  };
  if (!try_quickly(sp, usual)) on_any_exit(thunk, sp);
}

// An exception is leaving a diverted function, which is the innermost that has a frame.
int jitscope_on_unwind(int /*version*/, int actions) {
  if ((actions & _UA_CLEANUP_PHASE) == 0) return _URC_CONTINUE_UNWIND;
  const uint64_t sp = stack_pointer();
  with_event(Edge::exit, sp, [&](ThreadCalls& /*thread*/, const Event& event) {
    event.abandon_below(sp);
    while (event.top().thunk == 0 && event.top().slot != UINT64_MAX) event.abandon();
    if (event.top().thunk != 0) event.pop();
  });
  return _URC_CONTINUE_UNWIND;
}
