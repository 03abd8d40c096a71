#pragma once

#include "v8/trace/internals.h"
#include "v8/trace/root_list.h"

namespace jitscope::v8 {

// The roots in the frames of the calling thread. V8 knows exactly which slots those are, but takes long to
// walk a deep stack. So we compare the stack with a copy, and end V8's walk where the changes end.
class StackRoots : RootVisitor {
 public:
  // Returns false if it fails.
  static bool patch_engine(const Internals& v8);

  explicit StackRoots(const Internals& v8);

  // Throws HeapTracer::Stop if the program has switched to another stack.
  void update(runtimes::RootCounts& counts);
  void forget_addresses();

 private:
  struct Frame {
    const uint64_t* pointer;
    size_t end;  // Of its roots, in the list that has them.
  };

  static void on_next_frame(void* iterator);
  void visit(int kind, const char* description, const Tagged* start, const Tagged* end) override;
  void visit_running_code(const Tagged* code) override { fresh_roots_.push_back(*code); }
  bool end_frame(const uint64_t* pointer);
  void find_changes(const uint64_t* top);

  const Internals& v8_;
  Isolate* isolate_ = engine().current_isolate();
  std::span<const uint64_t> stack_;
  std::vector<uint64_t> copy_;           // Of the end of `stack_`.
  const uint64_t* unchanged_ = nullptr;  // From here to the outermost frame.

  RootList roots_;
  std::vector<Frame> frames_;  // Both have the outermost first.
  std::vector<Tagged> fresh_roots_;
  std::vector<Frame> fresh_frames_;  // Those of the current walk, innermost first.
  bool is_cut_ = false;
};

}  // namespace jitscope::v8
