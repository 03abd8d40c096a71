#pragma once

// Hooks native functions of an engine by rewriting their machine code. This is for functions that the engine
// calls directly, which LD_PRELOAD cannot interpose. Each architecture implements most of it
// in src/arch/<architecture>/common/.

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "arch/common/calling_convention.h"

namespace jitscope::runtimes {

// Replaces the start of a function by a jump. The write is not atomic, so no thread may be running the
// function meanwhile, except under while_running().
class Patch {
 public:
  static constexpr size_t kSize = kPatchSize;

  // On x86-64 it fails if the function is not aligned, since the next one could then start within the patch.
  template <class Function>
  bool apply(Function* function, Function* replacement) {
    return apply(reinterpret_cast<uint8_t*>(function), reinterpret_cast<uint64_t>(replacement));
  }

  // Patches permanently, and sets `original` to code that behaves as the unpatched function did. An unusual
  // prologue needs the decoder. The function must not jump back into its own first bytes.
  template <class Function>
  static bool wrap(Function* function, Function* replacement, Function*& original) {
    original = reinterpret_cast<Function*>(copy_start(reinterpret_cast<const uint8_t*>(function)));
    return original != nullptr && Patch().apply(function, replacement);
  }

  using Arguments = CallArguments;
  using Listener = void (*)(const Arguments& arguments);

  // Patches permanently, so that `listener` runs before each call of `function`. The listener returns before
  // the function starts, so it is not in the function's stack traces. The function may have any signature.
  static bool listen(void* function, Listener listener);

  // The same for many functions, but only where `callers` call them or jump to them directly. It changes
  // those instructions, so the functions may be of any shape. No thread may be running the callers meanwhile.
  static bool listen_to_calls(std::span<const std::span<uint8_t>> callers,
                              std::span<const std::span<uint8_t>> functions, Listener listener);

  // Makes code that runs `listener` and then jumps to `function`, which stays as it is. Null on failure.
  static void* listening_stub(void* function, Listener listener);

  // For an engine whose threads are running. The calls of apply(), wrap() and listen() that `patch` makes
  // take effect together after it has returned true, and safely for those threads. Returns whether they did.
  // It may wait until each running thread has had some CPU time, and only one thread at a time may call it.
  static bool while_running(const std::function<bool()>& patch);

  void remove();

 private:
  using Bytes = std::array<uint8_t, kSize>;

  static bool is_deferred();  // Inside while_running().
  static uint64_t copy_start(const uint8_t* function);
  bool apply(uint8_t* function, uint64_t replacement);
  bool write(const Bytes& bytes);

  uint8_t* function_ = nullptr;
  Bytes original_{};
};

}  // namespace jitscope::runtimes
