#include "spidermonkey/frames/engine_reader.h"

#include <algorithm>
#include <atomic>
#include <string_view>

#include "spidermonkey/frames/layout.h"

namespace jitscope::spidermonkey {
namespace {

constexpr int kMaxMismatches = 8;
std::atomic<int> mismatches = 0;
std::atomic<bool> has_matched = false;

}  // namespace

uint64_t EngineReader::script_of(uint64_t frame) const {
  constexpr uint64_t kIsScript = 2;
  const uint64_t callee = at(frame + offset::kFrameCallee);
  const uint64_t object = callee & ~uint64_t{3};
  return (callee & kIsScript) != 0 ? object : at(object + offset::kFunctionScript);
}

uint64_t EngineReader::jit_script_of(uint64_t script) const {
  const uint64_t jit_script = at(script + offset::kScriptJitScript);
  return (jit_script & 3) == 0 ? jit_script : 0;
}

uint64_t EngineReader::label_of(uint64_t script) const {
  const uint64_t jit_script = jit_script_of(script);
  return jit_script != 0 ? at(jit_script + offset::kJitScriptLabel) : 0;
}

void check_layout(const jitscope_stack& stack, std::span<const JitFrames::Frame> frames) {
  if (has_matched || is_layout_wrong() || frames.empty() || frames.back().tier == JitFrames::Tier::wasm)
    return;
  const EngineReader read(stack);
  uint64_t ours = read.label_of(read.script_of(frames.back().stack_address));
  const std::string_view label = frames.back().label;
  if (std::all_of(label.begin(), label.end(), [&](char letter) { return read.at<char>(ours++) == letter; })) {
    has_matched = true;
  } else {
    ++mismatches;
  }
}

bool is_layout_known() { return has_matched; }

bool is_layout_wrong() { return !has_matched && mismatches >= kMaxMismatches; }

}  // namespace jitscope::spidermonkey
