#pragma once

#include <string_view>

namespace jitscope::dart {

// Whether one of the few innermost Dart functions of the calling thread has such a name. The thread must be
// inside the VM.
bool has_near_caller(bool (*is_wanted)(std::string_view name));

}  // namespace jitscope::dart
