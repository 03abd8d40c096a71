#include "spidermonkey/frames/line_finder.h"

#include <js/ProfilingStack.h>
#include <jsfriendapi.h>

#include <algorithm>
#include <cstring>

#include "arch/instructions.h"
#include "spidermonkey/frames/code_table.h"
#include "spidermonkey/frames/layout.h"
#include "spidermonkey/frames/perf_mode.h"

namespace jitscope::spidermonkey {
namespace {

std::atomic<bool> has_lines = false;
std::atomic<std::atomic<PerfMode>*> changed_mode = nullptr;

// The private starts of a JS::ProfiledFrameRange and of a js::ProfilingStackFrame.
struct ProfiledRange {
  const JSRuntime* runtime;
  uint64_t pc;
  uint64_t entry;
};

struct ProfiledFrame {
  const char* label;
  const char* text;
  uint64_t script;
  uint64_t realm;
  uint32_t bytecode;
  uint32_t flags;
};

static_assert(sizeof(ProfiledFrame) == sizeof(js::ProfilingStackFrame));

// The engine ends the process if `pc` is in the baseline interpreter.
Code compiled_code_at(JSContext* engine, uint64_t pc) {
  const JS::ProfiledFrameRange range = JS::GetProfiledFrames(engine, reinterpret_cast<void*>(pc));
  const uint64_t entry = EngineReader().at<ProfiledRange>(reinterpret_cast<uint64_t>(&range)).entry;
  return entry != 0 ? Code::of_entry(EngineReader(), entry) : Code();
}

// For an innermost frame that has called out, the engine gives the last call that it has noted. Ion notes
// most calls as it makes them, but baseline code notes none. So this looks below the frame for the return
// address, and gives 0 if that leaves the call in doubt.
uint64_t find_open_call(const Code& code, uint64_t noted, uint64_t frame, uint64_t sp) {
  constexpr uint64_t kLargestFrame = 8 << 10;
  constexpr uint64_t kLongestCall = 256;  // Ion notes an address before it moves the arguments.
  const EngineReader read;
  const bool is_baseline = code.kind == Code::Kind::baseline;
  const uint64_t top = is_baseline ? frame + offset::kBaselineFrameFields : frame;
  for (uint64_t slot = top - sizeof slot; slot >= std::max(sp, top - kLargestFrame); slot -= sizeof slot) {
    uint64_t word = 0;
    copy_unchecked(&word, slot, sizeof word);
    if (!is_baseline && word - noted <= kLongestCall) return word;
    if (!is_baseline || !code.contains(word)) continue;
    const auto call = next_baseline_call(read, code, word);
    return call && call->return_address == word ? word : 0;
  }
  return 0;
}

}  // namespace

void LineFinder::start() {
  if constexpr (MOZJS_MAJOR_VERSION >= 128) {
    static std::atomic<PerfMode>* const mode = find_perf_mode();
    if (mode == nullptr) return;
    // The user may have chosen a mode.
    if (PerfMode none = PerfMode::none; mode->compare_exchange_strong(none, PerfMode::functions))
      changed_mode = mode;
    has_lines = true;
  }
}

void LineFinder::stop() {
  has_lines = false;
  if (std::atomic<PerfMode>* mode = changed_mode.exchange(nullptr)) *mode = PerfMode::none;
}

void LineFinder::find(JSContext* engine, std::span<const Frame> frames, const Registers* registers,
                      std::span<uint32_t> lines) {
  if (!has_lines) return;
  const Frame& frame = frames.front();
  if (frame.kind == JS::ProfilingFrameIterator::Frame_BaselineInterpreter) {
    lines.front() = line_at(frame.interpreterScript, frame.interpreterPC());
    return;
  }
  if (!is_layout_known()) return;
  auto pc = reinterpret_cast<uint64_t>(frame.returnAddress());
  Code code = compiled_code_at(engine, pc);
  if (code.kind == Code::Kind::ion_cache) {
    pc = code.rejoin;
    code = compiled_code_at(engine, pc);
  } else if (registers != nullptr && registers->pc != frame.returnAddress() &&
             code.kind != Code::Kind::other) {
    pc = find_open_call(code, pc, reinterpret_cast<uint64_t>(frame.stackAddress),
                        reinterpret_cast<uint64_t>(registers->sp));
  }
  if (!code.contains(pc)) return;

  const EngineReader read;
  if (code.kind == Code::Kind::baseline) {
    if (const auto call = next_baseline_call(read, code, pc))
      lines.front() = line_at(code.script, call->bytecode);
  } else if (code.kind == Code::Kind::ion) {
    std::array<Position, JitFrames::kMaxInlined> room;
    const auto positions = ion_positions(read, code, pc, room);
    for (size_t i = 0; i < positions.size() && i < frames.size(); ++i) {
      if (positions[i].label == reinterpret_cast<uint64_t>(frames[i].label))
        lines[i] = line_at(positions[i].script, positions[i].bytecode);
    }
  }
}

uint32_t LineFinder::line_at(uint64_t script, uint32_t offset) {
  // Any other may have lost its bytecode.
  if (EngineReader().jit_script_of(script) == 0) return 0;
  // That is the only public way from an offset to an address.
  const ProfiledFrame fields{.script = script, .bytecode = offset};
  js::ProfilingStackFrame frame;
  std::memcpy(static_cast<void*>(&frame), &fields, sizeof fields);
  return line_at(reinterpret_cast<JSScript*>(script), frame.pc());
}

uint32_t LineFinder::line_at(JSScript* script, jsbytecode* bytecode) {
  Known& known = known_[reinterpret_cast<uint64_t>(bytecode) % known_.size()];
  if (known.script != script || known.bytecode != bytecode)
    known = {script, bytecode, JS_PCToLineNumber(script, bytecode)};
  return known.line;
}

}  // namespace jitscope::spidermonkey
