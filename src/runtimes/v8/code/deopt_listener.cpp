#include "v8/code/deopt_listener.h"

#include <array>
#include <atomic>
#include <jitscope/jitscope.hpp>
#include <new>

#include "v8/code/code_positions.h"
#include "v8/code/deopt_exits.h"
#include "v8/engine/hidden_symbols.h"

namespace jitscope::v8 {
namespace {

std::atomic<const Layout*> known_layout;

void report(const Heap& heap, Object code, bool is_lazy, uint64_t pc) {
  const uint64_t start = heap.start_of(code);
  if (start == 0 || pc <= start) return;
  DeoptExit exit;  // `pc` is just after it.
  for (const DeoptExit& candidate : read_deopt_exits(heap, code)) {
    if (candidate.offset < pc - start) exit = candidate;
  }

  std::string_view reason;
  if (is_lazy) {
    reason = "code invalidated while running";
  } else if (const auto name_of = hidden_symbols().deopt_reason_name; name_of != nullptr && exit.reason) {
    reason = name_of(*exit.reason);
  }
  const bool is_tier_up = reason.find("OSR") != std::string_view::npos;
  jitscope_deopt deopt{.struct_size = sizeof deopt,
                       .address = start,
                       .kind = is_lazy      ? JITSCOPE_DEOPT_LAZY
                               : is_tier_up ? JITSCOPE_DEOPT_TIER_UP
                                            : JITSCOPE_DEOPT_EAGER,
                       .reason = text(reason)};
  CodePositions positions(heap, function_of_optimized(heap, code));
  if (positions.read_inlined_calls(code)) {
    deopt.inlined_call = exit.inlined_call;
    const LineColumn place = positions.locate(exit.script_position, deopt.inlined_call);
    deopt.line = place.line;
    deopt.column = place.column;
  }
  jitscope_code_deoptimized(&deopt);
}

void on_deopt(void* /*listener*/, Handle code, uint8_t kind, uint64_t pc) {
  if (jitscope_is_recording() == 0 || code == nullptr) return;
  try {
    report(Heap(*known_layout), Object(*code), kind != 0, pc);
  } catch (const std::bad_alloc&) {
    jitscope_warn("a deopt was not recorded: out of memory");
  }
}

// Serves for every other event, and for "is it listening?" and "may code move?".
bool ignore() { return true; }

const void* vtable() {
  static const auto slots = [] {
    std::array<const void*, kListenerSlots> table{};
    table.fill(reinterpret_cast<const void*>(ignore));
    table[kDeoptEventSlot] = reinterpret_cast<const void*>(on_deopt);
    return table;
  }();
  return slots.data();
}

}  // namespace

bool DeoptListener::is_supported() {
  const Engine& v8 = engine();
  return v8.add_listener != nullptr ||
         (v8.construct_handler != nullptr && v8.enable_handler != nullptr && v8.disable_handler != nullptr);
}

DeoptListener::DeoptListener(Isolate* isolate, const Layout& layout) {
  known_layout = &layout;
  if (engine().add_listener != nullptr) {
    static const void* const listener = vtable();  // It has no state, so all isolates share it.
    engine().add_listener(isolate, static_cast<const void*>(&listener));
    return;
  }
  engine().construct_handler(&handler_, isolate);
  original_vtable_ = *handler_.listener;
  *handler_.listener = vtable();
  engine().enable_handler(&handler_);
}

DeoptListener::~DeoptListener() {
  if (handler_.listener == nullptr) return;
  engine().disable_handler(&handler_);
  *handler_.listener = original_vtable_;
  if (engine().destruct_handler != nullptr) engine().destruct_handler(&handler_);
}

}  // namespace jitscope::v8
