#include "v8/deopt_listener.h"

#include <array>
#include <atomic>
#include <new>
#include <optional>

#include "v8/code_positions.h"
#include "v8/hidden_symbols.h"
#include "v8/table_reader.h"
#include "v8/text.h"

namespace jitscope::v8 {
namespace {

std::atomic<const Layout*> known_layout;

struct DeoptExit {
  int32_t script_position = -1;
  int32_t inlining_id = -1;
  std::optional<uint8_t> reason;
};

// The last exit before `offset`, from the relocation table, which is written backwards.
DeoptExit find_exit(const Layout& layout, std::span<const uint8_t> table, uint64_t offset) {
  constexpr unsigned kLongFormTag = 3;
  constexpr unsigned kShortDeltaBits = 6;
  enum DeoptMode : unsigned { kScriptOffset, kInliningId, kReason, kId, kNodeId };

  DeoptExit exit;
  uint64_t pc = 0;
  for (TableReader reader(table.rbegin(), table.rend()); !reader.done();) {
    const uint8_t first = reader.byte();
    const unsigned mode = first >> 2;
    if ((first & 3) != kLongFormTag) {
      pc += mode;
    } else if (mode == layout.pc_jump_mode) {
      pc += reader.varint() << kShortDeltaBits;
    } else {
      pc += reader.byte();
      if (pc >= offset) break;
      switch (mode - layout.first_deopt_mode) {
        case kScriptOffset: exit.script_position = reader.int32(); break;
        case kInliningId: exit.inlining_id = reader.int32(); break;
        case kReason: exit.reason = reader.byte(); break;
        case kId:
        case kNodeId: reader.int32(); break;
        default: break;
      }
    }
  }
  return exit;
}

void report(const Heap& heap, Object code, bool is_lazy, uint64_t pc) {
  const Layout& layout = heap.layout();
  const uint64_t start = heap.start_of(code);
  if (start == 0 || pc <= start) return;
  const Object owner = layout.relocations_in_code ? code : code.field(offset::kCodeInstructionStream);
  const DeoptExit exit = find_exit(layout, heap.bytes(owner.field(layout.relocations)), pc - start);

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
    deopt.inlined_call = exit.inlining_id + 1;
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
  return v8.construct_handler != nullptr && v8.enable_handler != nullptr && v8.disable_handler != nullptr;
}

DeoptListener::DeoptListener(Isolate* isolate, const Layout& layout) {
  known_layout = &layout;
  engine().construct_handler(&handler_, isolate);
  original_vtable_ = *handler_.listener;
  *handler_.listener = vtable();
  engine().enable_handler(&handler_);
}

DeoptListener::~DeoptListener() {
  engine().disable_handler(&handler_);
  *handler_.listener = original_vtable_;
  if (engine().destruct_handler != nullptr) engine().destruct_handler(&handler_);
}

}  // namespace jitscope::v8
