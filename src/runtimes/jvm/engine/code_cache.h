#pragma once

// Finds and reads the pieces of generated code, which HotSpot calls blobs. It is safe in a signal handler,
// also while the JVM adds or frees code: the code cache never unmaps memory, and what lies outside it is read
// through a Reader.

#include <array>
#include <optional>
#include <string_view>

#include "jvm/engine/methods.h"

namespace jitscope::jvm {

bool is_in_code_cache(uint64_t pc);
bool is_in_interpreter(uint64_t pc);

class Blob {
 public:
  // So many bytes on either side of an address in a blob can be read directly.
  static constexpr uint64_t kMargin = 16;

  static std::optional<Blob> find(const Reader& reader, uint64_t pc);

  uint64_t address() const { return address_; }
  std::string_view name() const { return name_.data(); }
  bool is_jni_wrapper() const { return name() == "native nmethod"; }
  bool is_method() const { return name() == "nmethod" || is_jni_wrapper(); }
  bool holds_stub_routines() const { return name().starts_with("StubRoutines"); }
  uint64_t frame_size() const;  // In bytes, with the return address. 0 if it has no fixed size.

  // The rest is only for a compiled method.

  uint64_t method() const;
  uint32_t compile_id() const;
  std::string_view tier() const;
  uint64_t code() const;
  uint64_t code_end() const;  // Its stubs follow.
  uint64_t entry() const;
  uint64_t osr_entry() const;  // Where the interpreter enters in the middle of a loop.

  // A frame that is to be deoptimized returns to a handler, and holds its real return address.
  bool is_deopt_handler(uint64_t pc) const;
  uint64_t original_pc(uint64_t pc, uint64_t sp) const;

  // A scope is one method of a chain of inlined calls. This is the innermost at `pc`, or 0 if there is none.
  uint32_t scope_at(uint64_t pc) const;
  // Scope 0 describes the compiled method itself.
  bool describe_scope(uint32_t scope, Site& site) const;

 private:
  Blob(const Reader& reader, uint64_t address);

  uint64_t address_in(uint64_t field) const;
  uint64_t data_in(uint64_t block, uint64_t field) const;

  Reader reader_;
  uint64_t address_;
  std::array<char, 64> name_{};
};

}  // namespace jitscope::jvm
