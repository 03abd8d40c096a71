#pragma once

// Objects, and a collector that slides the live ones together.
//
// A reference is 2^62 plus the object's place in the heap. Any value that equals one is taken for it, so the
// collector needs no map of the stack.

#include <map>

#include "heap_profiler.h"

namespace tiny {

class Heap {
 public:
  // An object of `length` fields, which are 0.
  Value allocate(int64_t length, const Stack& stack);

  // Its fields 0 and 1 have the last two arguments on the stack, a key and a value, until the key is freed.
  // It keeps the value alive only as long as the key is.
  Value allocate_weak(const Stack& stack);

  Value get(Value object, int64_t index, const Stack& stack);
  void set(Value object, int64_t index, Value value);

  // As many fields as both have.
  void copy(Value from, Value to);

  // Sets the one global variable, and gives its old value.
  Value keep(Value value);

  void collect(const Stack& stack, const char* reason);
  void describe_at_exit();

 private:
  // The words of an object. Its fields follow them.
  enum Word { kId, kLength, kIsWeak, kHeaderSize };

  Value create(int64_t length, bool is_weak, const Stack& stack);
  bool is_object(Value value) const;
  Value* words_of(Value object);
  Value& field(Value object, int64_t index);
  Value next(Value object) { return object + kHeaderSize + words_of(object)[kLength]; }

  // For the profiler, numbers are null.
  uint64_t name(Value value) const { return is_object(value) ? value : 0; }
  std::vector<uint64_t> names(const Value* first, const Value* end) const;

  // Each live object, and where it is to go.
  std::map<Value, Value> mark(const Stack& stack);

  std::vector<Value> words_;
  std::vector<bool> starts_object_;
  size_t limit_ = 0;
  Value kept_ = 0;
  HeapProfiler profiler_;
};

}  // namespace tiny
