#pragma once

#include <memory>

namespace jitscope {

// Holds a global that is never destroyed, because threads and signal handlers may use it until the process
// ends.
template <class T>
class Immortal {
 public:
  constexpr Immortal() : value_() {}
  Immortal(const Immortal&) = delete;
  Immortal& operator=(const Immortal&) = delete;
  ~Immortal() {}  // NOLINT(modernize-use-equals-default): that would destroy the value.

  T& operator*() { return value_; }
  T* operator->() { return &value_; }

  // Constructs a new value and leaks the old one. This is for the child of a fork, where the old value may be
  // locked or half changed.
  void start_afresh() { std::construct_at(&value_); }

 private:
  union {
    T value_;
  };
};

}  // namespace jitscope
