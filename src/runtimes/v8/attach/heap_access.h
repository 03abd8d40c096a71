#pragma once

// The private functions of V8 with which an attached agent finds the code that is older than itself. Node 20
// and 22 export them. Node 24 and 26 have them in their symbol tables.

#include <functional>
#include <vector>

#include "v8/engine/global_handle.h"
#include "v8/engine/heap.h"

namespace jitscope::v8 {

// Except for `find` and `patch_engine`, use it only on the current isolate's thread, inside a handle scope.
class HeapAccess {
 public:
  // Null if this build lacks a function. The first call may read the binary.
  static const HeapAccess* find();

  // Lets without_heap_walks() work. Call it once.
  void patch_engine() const;

  // While `body` runs, V8 does not walk its whole heap to tell a new listener of the existing code.
  static void without_heap_walks(const std::function<void()>& body);

  std::vector<GlobalHandle> scripts() const;

  // The Code objects that have instructions in the heap, but for those that `is_wanted` rejects. It walks
  // only the code spaces. Unlike V8's own list, it includes code for on-stack replacement.
  std::vector<GlobalHandle> machine_code(const Heap& heap, bool (*is_wanted)(const Heap&, Object code)) const;

  // These make V8 send code events to its listeners. `code` is bytecode or a Code object. Like the two
  // functions after them, they may cause a collection.
  void log_builtins() const;
  void log_function(Object function, Object code) const;
  void log_other_code(Object code) const;
  void log_webassembly(Object script) const;  // It does nothing for a script of JavaScript.

  // V8 gives bytecode its source positions only when something needs them, by parsing the function again.
  void collect_positions(Object function) const;

  void deoptimize_all() const;

 private:
  struct Functions;
  explicit HeapAccess(const Functions& functions) : v8_(functions) {}

  const Functions& v8_;
};

GlobalHandle hold(Object object);

}  // namespace jitscope::v8
