#pragma once

// Reads the body of an OTLP server's response. A body that cannot be decoded says nothing.

#include <string>
#include <string_view>

namespace jitscope::interop {

struct PartialSuccess {
  bool has_rejected = false;
  std::string message;  // It may also be a warning about a request that was accepted whole.
};

PartialSuccess read_otlp_success(std::string_view body);

// Returns the server's explanation, or "".
std::string read_otlp_failure(std::string_view body);

}  // namespace jitscope::interop
