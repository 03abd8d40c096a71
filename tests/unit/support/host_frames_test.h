#pragma once

// Walks made-up stacks, with the frame rules and the stack hook that a host gives through the API.

#include <gmock/gmock.h>

#include <memory>

#include "capture/code/live_code.h"
#include "capture/unwind/process_memory.h"
#include "capture/unwind/unwinder.h"

namespace jitscope::capture {

constexpr uint64_t kCode = 0x7100'0000'0000;  // Nothing is mapped here.
constexpr uint64_t kCodeSize = 0x100;

class HostFramesTest : public ::testing::Test, protected Unwinder::Listener {
 protected:
  void TearDown() override { rules.clear(); }
  void on_object(const elf::LoadedObject& /*object*/, uint64_t /*identity*/) override {}
  Address on_named_frame(const jitscope_named_frame& /*frame*/) override { return 0; }

  uint64_t slot(size_t index) const { return reinterpret_cast<uint64_t>(&stack[index]); }

  std::vector<Address> walk(uint64_t pc, uint64_t fp, HostStack::View host = {}) {
    elf::Registers registers;
    registers.step(pc, slot(0), fp);
    ProcessMemory memory;
    const auto frames = unwinder->walk(registers, memory, *this, host).frames;
    return {frames.begin(), frames.end()};
  }

  FrameRules& rules = live_code->frame_rules;
  std::vector<uint64_t> stack = std::vector<uint64_t>(1024);
  std::unique_ptr<Unwinder> unwinder = std::make_unique<Unwinder>();
};

}  // namespace jitscope::capture
