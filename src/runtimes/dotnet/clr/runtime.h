#pragma once

// What we know of libcoreclr.so before it starts.

#include <cstdint>
#include <string>

namespace jitscope::dotnet {

struct Runtime {
  explicit Runtime(void* handle);

  bool contains(uint64_t address) const { return address >= start && address < end; }

  void* library;
  uint64_t start = 0;
  uint64_t end = 0;
  unsigned major = 0;
  std::string folder;   // With a slash at its end.
  std::string version;  // As in "8.0.15".
};

inline const Runtime* runtime;

}  // namespace jitscope::dotnet
