#pragma once

// Runs a program. Functions are compiled when they are first called. A collection frees the code that has
// not been called since the last one, and moves the rest to a new space, also while it is on the stack.

#include <memory>

#include "compiler.h"
#include "heap.h"
#include "profiler.h"

namespace tiny {

// Executable memory that is filled from its start.
class Space {
 public:
  explicit Space(size_t size);
  Space(const Space&) = delete;
  Space& operator=(const Space&) = delete;
  ~Space();

  size_t size() const { return size_; }
  bool has_room(size_t size) const { return used_ + size <= size_; }
  uint8_t* append(const uint8_t* code, size_t size);

 private:
  uint8_t* start_;
  size_t size_;
  size_t used_ = 0;
  jitscope::Chunk chunk_;
};

class Machine {
 public:
  // There can be one at a time.
  Machine(std::string file, std::string_view source);

  int64_t run_main();

 private:
  static Target serve(Function* function, Frame* frame) noexcept;
  void add_builtins();
  const uint8_t* add_stub(const char* name, jitscope_code_kind kind, const Assembly& assembly);
  void compile_now(Function& function, Frame* frame);
  void collect(Frame* innermost, const char* reason, size_t room_needed);
  Function* function_at(uint64_t address);

  static inline Machine* current = nullptr;

  Profiler profiler_;
  std::vector<Definition> definitions_;
  Functions functions_;
  Space stubs_;
  std::unique_ptr<Space> code_;
  const uint8_t* service_stub_;
  const uint8_t* enter_stub_;
  Heap heap_;
  Frame* outermost_ = nullptr;  // The enter stub's.
};

}  // namespace tiny
