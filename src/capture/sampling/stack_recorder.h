#pragma once

#include <array>

#include "capture/code/loaded_file.h"
#include "capture/session/emitter.h"
#include "capture/transport/stackless_time.h"
#include "capture/unwind/unwinder.h"

namespace jitscope::capture {

// Walks a stack and records it as a sample. Before the sample it records each binary that the stack is the
// first to use, so even a library that is loaded only briefly gets its names. Only one thread at a time may
// use it.
class SIGNAL_SAFE StackRecorder {
 public:
  // Call before the first sample; not signal-safe.
  static void prepare();

  // The stack is valid until the next walk. Returns nothing, and counts a lost sample, if a binary or a
  // label could not be announced.
  std::optional<Unwinder::Stack> walk(uint32_t tid, const elf::Registers& registers, elf::Memory& memory,
                                      Emitter& emitter);

  // The same in two steps, for a caller that must know when the host's frames have been read.
  std::optional<HostStack::View> ask_host(uint32_t tid, const elf::Registers& registers, elf::Memory& memory,
                                          Emitter& emitter);
  std::optional<Unwinder::Stack> walk(const HostStack::View& host, const elf::Registers& registers,
                                      elf::Memory& memory, Emitter& emitter);

  // For the calling thread, from a return address. Without an emitter nothing is announced. No loss is
  // counted.
  std::optional<Unwinder::Stack> walk_from_call(const elf::Registers& registers,
                                                const Unwinder::FromCall& from_call, Emitter* emitter);

  // Makes a stack of labels from frames that the host has walked itself.
  std::optional<Unwinder::Stack> label(std::span<const jitscope_function> functions, Emitter* emitter);

  static bool emit(format::SampleHead head, const Unwinder::Stack& stack, Emitter& emitter);
  static void emit(format::SampleHead head, StacklessTime kind, Emitter& emitter);

 private:
  class Announcer;

  struct Announced {
    Address start = 0;
    Address end = 0;
    uint64_t identity = 0;
  };

  std::optional<Unwinder::Stack> try_walk(const HostStack::View& host, const elf::Registers& registers,
                                          elf::Memory& memory, Emitter* emitter,
                                          const Unwinder::FromCall* from_call);

  Unwinder unwinder_;
  HostStack host_;
  std::array<Announced, 128> announced_{};
  uint64_t emitter_serial_ = 0;  // Whom they were announced to.
  size_t next_ = 0;
  LoadedFile::Buffer path_{};
};

}  // namespace jitscope::capture
