#pragma once

// Describes generated code to jitscope. machine.cpp reports chunks, collections and moves.

#include <jitscope/jitscope.hpp>

#include "compiler.h"

namespace tiny {

class Profiler {
 public:
  explicit Profiler(std::string file) : file_(std::move(file)) {}

  // Call once, before any code is made.
  static void attach();

  // Writes what a function must start with, for its calls to be counted.
  void set_entry_site(const Definition& definition, uint8_t* start) const;

  void function_added(const Definition& definition, const uint8_t* start, const Assembly& assembly) const;
  static void stub_added(const char* name, jitscope_code_kind kind, const uint8_t* start, size_t size);

 private:
  jitscope_function describe(const Definition& definition) const;

  std::string file_;
};

}  // namespace tiny
