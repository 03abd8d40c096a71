#include "jvm/events/deopts.h"

#include <dlfcn.h>

#include <algorithm>
#include <jitscope/jitscope.hpp>
#include <mutex>
#include <unordered_set>

#include "base/immortal.h"
#include "common/guard.h"
#include "common/patch.h"
#include "jvm/frames/machine_frames.h"
#include "jvm/vm.h"

namespace jitscope::jvm {
namespace {

using runtimes::Patch;

struct Deopts {
  std::mutex mutex;
  std::unordered_set<uint32_t> left;  // The compile ids of code that has been reported.
};

Immortal<Deopts> deopts;

// A request is the complement of a reason and an action, or else the index of a class that is not loaded.
std::string reason_of(int32_t request) {
  if (request >= 0) return "unloaded";
  constexpr std::string_view kPrefix = "Deoptimization::Reason_";
  static const uint64_t kShift = vm->structs.find("Deoptimization::_reason_shift").value_or(0);
  static const uint64_t kBits = vm->structs.find("Deoptimization::_reason_bits").value_or(0);
  const uint64_t reason = ~request >> kShift & ((1 << kBits) - 1);
  for (const VmStructs::Entry& entry : vm->structs.entries()) {
    if (entry.value != reason || !entry.name.starts_with(kPrefix)) continue;
    std::string name(entry.name.substr(kPrefix.size()));
    std::ranges::replace(name, '_', ' ');
    return name;
  }
  return {};
}

void report_deopt(uint64_t thread, jitscope_deopt_kind kind, std::string_view reason) {
  const Frame stub = last_frame_of(thread);
  const std::optional<Blob> stub_blob = Blob::find({}, stub.at.pc);
  const Caller frame = stub_blob ? caller_of_stub(stub, *stub_blob) : std::nullopt;
  const std::optional<Blob> blob = frame ? Blob::find({}, frame->pc) : std::nullopt;
  if (!blob || !blob->is_method()) return;
  const uint64_t pc = blob->original_pc(frame->pc, frame->sp);
  Site outer;
  Site inner;
  if (!blob->describe_scope(0, outer) || !blob->describe_scope(blob->scope_at(pc), inner)) return;
  // C1 has no traps. Its code calls a stub, which invalidates the frame.
  if (const std::optional<Blob> callee = Blob::find({}, direct_callee(pc))) {
    if (callee->name().find("counter_overflow") != std::string_view::npos) {
      kind = JITSCOPE_DEOPT_TIER_UP;
      reason = "on-stack replacement";
    } else if (callee->name().find("predicate_failed") != std::string_view::npos) {
      kind = JITSCOPE_DEOPT_EAGER;
      reason = "predicate";
    }
  }
  if (kind != JITSCOPE_DEOPT_TIER_UP) {
    // Code that is thrown away once is left once for each of its frames.
    const std::lock_guard lock(deopts->mutex);
    if (!deopts->left.insert(blob->compile_id()).second && kind == JITSCOPE_DEOPT_LAZY) return;
  }
  const jitscope_deopt deopt{.struct_size = sizeof deopt,
                             .kind = kind,
                             .reason = text(reason),
                             .line = inner.line,
                             .function = outer.function(),
                             .tier = text(blob->tier()),
                             .file = inner.caller_scope != 0 ? inner.function().file : jitscope_text{}};
  jitscope_code_deoptimized(&deopt);
}

// Deoptimization::uncommon_trap(thread, request, mode)
void on_trap(const Patch::Arguments& arguments) {
  if (jitscope_is_recording() == 0) return;
  runtimes::guard([&] {
    report_deopt(arguments.registers[0], JITSCOPE_DEOPT_EAGER,
                 reason_of(static_cast<int32_t>(arguments.registers[1])));
  });
}

// Deoptimization::fetch_unroll_info(thread, mode)
void on_invalid_frame(const Patch::Arguments& arguments) {
  if (jitscope_is_recording() == 0) return;
  runtimes::guard([&] { report_deopt(arguments.registers[0], JITSCOPE_DEOPT_LAZY, "code was invalidated"); });
}

// Each stub calls two functions of the JVM: one to examine the compiled frame, and then one to fill in the
// interpreter's frames. With a JVMCI compiler, the stub for invalid frames has a third call before them.
void* examiner_in(std::span<const uint8_t> code) {
  dl_find_object library{};
  _dl_find_object(vm->entry_point(), &library);
  std::vector<uint64_t> callees = possible_callees(code);
  std::erase_if(callees, [&](uint64_t callee) {
    return callee < reinterpret_cast<uint64_t>(library.dlfo_map_start) ||
           callee >= reinterpret_cast<uint64_t>(library.dlfo_map_end);
  });
  return callees.size() == 2 || callees.size() == 3 ? reinterpret_cast<void*>(callees[callees.size() - 2])
                                                    : nullptr;
}

}  // namespace

void listen_for_deopts(std::string_view name, std::span<const uint8_t> code) {
  const bool is_trap = name == "UncommonTrapBlob";
  if (!is_trap && name != "DeoptimizationBlob") return;
  static std::mutex mutex;
  static std::array<bool, 2> is_patched{};
  const std::lock_guard lock(mutex);
  bool& is_done = is_patched[is_trap ? 1 : 0];
  void* function = examiner_in(code);
  is_done = is_done || (function != nullptr && Patch::while_running([&] {
                          return Patch::listen(function, is_trap ? on_trap : on_invalid_frame);
                        }));
  if (!is_done)
    jitscope_warn_unrecorded("this JVM leaves compiled code in a way that jitscope cannot follow",
                             JITSCOPE_UNRECORDED_DEOPTS);
}

}  // namespace jitscope::jvm
