#pragma once

// Makes V8 report the code that one isolate had before the attach. V8's own enumeration walks the whole heap
// twice and parses every function again, in one pause. This goes from the scripts to their functions, walks
// only the code spaces, and works in short steps between which the program runs.

#include <cstddef>
#include <vector>

#include "v8/attach/heap_access.h"

namespace jitscope::v8 {

// On the isolate's thread, inside a handle scope, and with a code listener in place.
class CodeListing {
 public:
  // In this order. Optimised code names its inlined functions by their bytecode, so that comes first.
  enum class Stage { functions, machine_code, lines, done };

  CodeListing(const HeapAccess& access, const Layout& layout);

  Stage stage() const { return stage_; }

  // Reports at most one function or piece of code.
  void step();

 private:
  // The next function of the scripts; empty at the end of each.
  Object next_function();
  void log_unoptimized(const GlobalHandle& function) const;
  bool lacks_lines(Object function) const;
  void list_function();
  void list_machine_code();
  void add_lines();

  const HeapAccess& access_;
  Heap heap_;
  Stage stage_ = Stage::functions;
  bool has_logged_ = false;
  std::vector<GlobalHandle> scripts_ = access_.scripts();
  size_t script_ = 0;
  size_t function_ = 0;
  std::vector<GlobalHandle> code_;
  std::vector<GlobalHandle> without_lines_;  // Functions.
};

}  // namespace jitscope::v8
