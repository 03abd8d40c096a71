#pragma once

// What we know of the runtime before it starts. It is libcoreclr.so, or part of a single-file application.

#include <cstdint>
#include <string>

#include "common/imports.h"

namespace jitscope::dotnet {

struct Runtime {
  explicit Runtime(void* handle);

  bool contains(uint64_t address) const { return address >= start && address < end; }

  template <class Replacement>
  void replace_import(std::string_view name, Replacement* replacement) const {
    runtimes::replace_import(reinterpret_cast<void*>(start), name, replacement);
  }

  // Keeps samples out of its fault handler, after an attach. Otherwise the preload does that.
  void guard_fault_handler() const;

  void* library;
  uint64_t start = 0;
  uint64_t end = 0;
  unsigned major = 0;
  std::string folder;   // With a slash at its end.
  std::string version;  // As in "8.0.15".
};

inline const Runtime* runtime;

}  // namespace jitscope::dotnet
