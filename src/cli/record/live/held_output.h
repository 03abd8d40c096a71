#pragma once

// Keeps a command that we start away from the terminal while the live view has it. While this exists, those
// of our standard descriptors that are terminals are replaced: input is empty, and output goes to a pipe. The
// command inherits that, and our own messages take the same way.

#include <array>
#include <string>

#include "base/descriptor.h"

namespace jitscope::cli {

class HeldOutput {
 public:
  // Throws Error if there are no descriptors to spare.
  HeldOutput();
  HeldOutput(const HeldOutput&) = delete;
  HeldOutput& operator=(const HeldOutput&) = delete;
  ~HeldOutput();  // It puts the descriptors back, and prints what is left.

  // The real ones. Either is empty if it is no terminal.
  const Descriptor& keys() const { return terminals_[STDIN_FILENO]; }
  const Descriptor& screen() const { return terminals_[STDOUT_FILENO]; }

  // Call collect() when this is readable. Only the end of a long output is kept.
  int fd() const { return pipe_.get(); }
  void collect();

  // Writes what has been collected to the terminal.
  void print();

 private:
  std::array<Descriptor, 3> terminals_;
  Descriptor pipe_;
  std::string text_;
  uint64_t left_out_ = 0;
};

}  // namespace jitscope::cli
