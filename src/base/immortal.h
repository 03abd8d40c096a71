#pragma once

#include <memory>

namespace jitscope {

// A global that is never destroyed, since threads and signal handlers use it until the process is gone.
template <class T>
class Immortal {
 public:
  constexpr Immortal() : value_() {}
  Immortal(const Immortal&) = delete;
  Immortal& operator=(const Immortal&) = delete;
  ~Immortal() {}  // NOLINT(modernize-use-equals-default): that would destroy the value.

  T& operator*() { return value_; }
  T* operator->() { return &value_; }

  // For the child of a fork, where the old value may be locked or half changed. It is leaked.
  void start_afresh() { std::construct_at(&value_); }

 private:
  union {
    T value_;
  };
};

}  // namespace jitscope
