#include "dart/calls/calls.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <climits>
#include <jitscope/jitscope.hpp>
#include <mutex>
#include <set>

#include "common/call_counters.h"
#include "common/decoder.h"
#include "common/guard.h"
#include "dart/calls/detours.h"
#include "dart/engine/isolates.h"
#include "dart/engine/machine_code.h"
#include "dart/engine/objects.h"

namespace jitscope::dart {
namespace {

using runtimes::guard;

// What a detour passes, besides the id of a function that it enters.
constexpr uint32_t kLeave = 0;
constexpr uint32_t kResume = INT32_MAX;

// All but the first are entered with the frame of the function that they end or suspend.
constexpr std::array<std::string_view, 10> kStubs = {"Resume",
                                                     "Await",
                                                     "AwaitWithTypeCheck",
                                                     "YieldAsyncStar",
                                                     "SuspendSyncStarAtStart",
                                                     "SuspendSyncStarAtYield",
                                                     "ReturnAsync",
                                                     "ReturnAsyncNotFuture",
                                                     "ReturnAsyncStar",
                                                     "AsyncExceptionHandler"};

constexpr uint32_t kAllStubs = (1U << kStubs.size()) - 1;

struct State {
  std::atomic<uint32_t> hooked_stubs;  // A bit for each of kStubs.
  std::mutex mutex;
  std::set<IsolateGroup*> from_snapshots;
};

State* state = nullptr;  // Null unless calls are traced. The VM's threads outlive exit handlers.
bool is_code_writable = false;
bool is_counts_only = false;
uint32_t resume_address = 0;  // Its offset in the state of a suspended function.

struct {
  uint64_t (*install)(void* helper, void* assembler, void* compiler, void* graph);
  bool (*try_inlining)(void* inliner, const void* function, void* names, void* call, uint64_t is_strict);
  void (*jump_to_frame)(void* thread, uint64_t pc, uint64_t sp, uint64_t fp, uint64_t clears_deopt);
} originals;

struct OpenCall {
  uint64_t fp;
  uint32_t id;
};

// The usual way to a library's thread-local storage is a call, which would add a tenth to the hooks' cost.
std::vector<OpenCall>& open_calls() {
  static thread_local __attribute__((tls_model("initial-exec"))) std::vector<OpenCall> calls;
  return calls;
}

void leave_below(std::vector<OpenCall>& calls, uint64_t fp) {
  for (; !calls.empty() && calls.back().fp < fp; calls.pop_back()) jitscope_leave(calls.back().id);
}

void on_detour(uint32_t value, uint64_t fp, const uint64_t* sp) {
  std::vector<OpenCall>& calls = open_calls();
  uint32_t id = value;
  if (value == kResume) {
    const Resumption resumption = resumption_at(sp);
    jitscope_buffer code{.struct_size = sizeof code};
    jitscope_lookup(value_at<uint64_t>(address_of(resumption.state) + resume_address), &code);
    id = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(code.user_data));
    fp = resumption.fp;
  }
  leave_below(calls, fp + 1);
  if (id == kLeave) return;
  guard([&] { calls.push_back({fp, id}); });
  value == kResume ? jitscope_reenter(id) : jitscope_enter(id);
}

void on_counted_detour(uint32_t id, uint64_t /*fp*/, const uint64_t* /*sp*/) {
  runtimes::count_call_slowly(id);
}

void jump_to_frame(void* thread, uint64_t pc, uint64_t sp, uint64_t fp, uint64_t clears_deopt) {
  leave_below(open_calls(), fp);
  originals.jump_to_frame(thread, pc, sp, fp, clears_deopt);
}

bool is_group_traced() {
  if (state == nullptr || state->hooked_stubs != kAllStubs || sdk_part_of_thread() != nullptr) return false;
  const std::lock_guard lock(state->mutex);
  return !state->from_snapshots.contains(vm().current_group());
}

void hook_function(const ReadCode& code) {
  const uint32_t id = traced_id(code.function);
  if (id == 0) return;
  FrameEdges edges;
  const bool is_decoded = find_frame_edges(code.bytes, edges);
  if (is_counts_only) edges.epilogues.clear();
  std::vector<Detour> detours;
  detours.reserve(edges.prologues.size() + edges.epilogues.size());
  for (const std::span<uint8_t> prologue : edges.prologues)
    detours.push_back({prologue, true, id, is_counts_only});
  for (const std::span<uint8_t> epilogue : edges.epilogues) detours.push_back({epilogue, false, kLeave});
  if (is_decoded && add_detours(detours)) return;
  std::array<char, PATH_MAX> path;
  const jitscope_function function = describe(code.function, path);
  jitscope_not_traced(&function, "some of its code could not be patched, so its count is too low");
}

// The VM has stopped all isolates of the group, so none can run the code before it has its hooks.
uint64_t install(void* helper, void* assembler, void* compiler, void* graph) {
  const uint64_t code = originals.install(helper, assembler, compiler, graph);
  guard([&] {
    if (const auto read = is_group_traced() ? read_code(code) : std::nullopt) hook_function(*read);
  });
  return code;
}

bool try_inlining(void* inliner, const void* function, void* names, void* call, uint64_t is_strict) {
  bool is_traced = false;
  guard([&] { is_traced = is_group_traced() && traced_id(read_function(function)) != 0; });
  return !is_traced && originals.try_inlining(inliner, function, names, call, is_strict);
}

void refuse(const std::string& reason) { jitscope_warn(("calls are not traced: " + reason).c_str()); }

}  // namespace

void add_call_flags(std::vector<const char*>& flags) {
  is_code_writable = jitscope_wants_calls(nullptr) != 0 && !vm().is_precompiled() && !VmSymbols().empty();
  if (is_code_writable) flags.push_back("--no-write_protect_code");
}

void refuse_calls(const std::string& reason) {
  if (jitscope_wants_calls(nullptr) != 0) refuse(reason);
}

void trace_calls(const VmSymbols& symbols) {
  if (jitscope_wants_calls(nullptr) == 0) return;
  if (const char* problem = runtimes::why_no_decoder()) return refuse(problem);
  is_counts_only = jitscope_wants_counts_only() != 0;
  if (!is_code_writable || !symbols.find_offset("SuspendState::pc", resume_address) ||
      !prepare_detours(symbols, is_counts_only ? on_counted_detour : on_detour) ||
      !wrap(symbols, "dart::Exceptions::JumpToFrame", jump_to_frame, originals.jump_to_frame) ||
      !wrap(symbols, "dart::CallSiteInliner::TryInliningImpl", try_inlining, originals.try_inlining) ||
      !wrap(symbols, "dart::CompileParsedFunctionHelper::FinalizeCompilation", install, originals.install))
    return refuse("this build of Dart failed the self-check");
  if (is_counts_only) runtimes::prepare_call_counters();
  state = new State{.hooked_stubs = is_counts_only ? kAllStubs : 0};
}

void note_snapshot_code() {
  if (!is_group_traced()) return;
  refuse("an app-JIT snapshot has code that is compiled already; run the source or a kernel file");
  const std::lock_guard lock(state->mutex);
  state->from_snapshots.insert(vm().current_group());
}

void hook_stub(std::string_view name, std::span<uint8_t> code) {
  const size_t index = std::find(kStubs.begin(), kStubs.end(), name) - kStubs.begin();
  if (state == nullptr || is_counts_only || index == kStubs.size()) return;
  Detour detour{.value = index == 0 ? kResume : kLeave};
  const std::span<uint8_t> read = read_observed_bytes();
  if (read.data() != code.data() || read.size() != code.size() ||
      (index == 0 && !loads_from_suspended_state(code, resume_address - 1)) ||
      !find_start(code, detour.bytes) || !add_detours({&detour, 1}))
    return refuse("this build of Dart failed the self-check");
  state->hooked_stubs |= 1U << index;
}

// The SDK's libraries are left out: the compiler has its own code for many of their functions.
uint32_t traced_id(const ReadFunction& function) {
  const bool is_programs = !function.url.empty() && !function.url.starts_with("org-dartlang-sdk:") &&
                           !function.url.starts_with("dart:");
  if (!function.has_body || !is_programs || !is_group_traced()) return 0;
  std::array<char, PATH_MAX> path;
  const jitscope_function described = describe(function, path);
  uint32_t id = 0;
  if (jitscope_wants_calls(&described) != 0) jitscope_function_id(&described, &id);
  return id;
}

}  // namespace jitscope::dart
