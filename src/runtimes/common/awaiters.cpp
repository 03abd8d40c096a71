#include "common/awaiters.h"

#include <atomic>
#include <jitscope/jitscope.hpp>

namespace jitscope::runtimes {
namespace {

std::atomic<uint64_t> address_of_more = 0;

}  // namespace

void refuse_awaiters(const std::string& reason) {
  if (jitscope_wants_awaiters() != 0) jitscope_warn(("stacks have no awaiters: " + reason).c_str());
}

void prepare_awaiters() {
  static const char* const unique = new char;  // No real code will have this address.
  address_of_more = reinterpret_cast<uint64_t>(unique);
  const jitscope_code code{.struct_size = sizeof code,
                           .start = address_of_more,
                           .size = 1,
                           .kind = JITSCOPE_CODE_STUB,
                           .function = {.name = text("[more awaiters]")}};
  jitscope_code_added(&code);
}

uint64_t more_awaiters() { return address_of_more; }

}  // namespace jitscope::runtimes
