#pragma once

// Removes redacted command-line arguments from the thread names and messages that repeat them.

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace jitscope::analysis {

// The arguments that were left out of commands, so that other texts do not give them away.
class PrivateArguments {
 public:
  // `kept` is what public_command() made of `words`.
  void add(const std::vector<std::string>& words, const std::vector<std::string>& kept);

  // A thread inherits the first 15 bytes of its process's title, which is often made of the arguments. This
  // ends the name before the first piece of one.
  std::string public_thread_name(const std::string& name) const;

  // For a message that may quote an argument, or the value of an option.
  std::string public_message(std::string message) const;

 private:
  std::set<std::string> arguments_;
  std::set<std::string, std::less<>> pieces_;  // Their runs of letters and digits.
  std::set<std::string, std::less<>> kept_;    // Whole words, and their pieces.
};

}  // namespace jitscope::analysis
