#pragma once

// The exception for failures that are shown to the user.

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

namespace jitscope {

// A failure whose message is meant for the user: it names the file and the cause, and a remedy if any.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline std::string errno_text(int error = errno) { return std::generic_category().message(error); }

}  // namespace jitscope
