#pragma once

// Recognises the file formats that jitscope does not read, so that the error can say what to do instead.

#include <string>
#include <string_view>

namespace jitscope::interop {

// Throws Error if `head` starts a file of a known kind that is not read, and says what to do with it.
void refuse_other_format(const std::string& name, std::string_view head);

}  // namespace jitscope::interop
